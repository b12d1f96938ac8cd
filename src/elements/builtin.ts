import { suggest } from '../errors/options.js';
import { Layout } from './layout.js';
import { SCALARS, type Writer } from './scalars.js';
import type { ElementName, ScalarName } from './types.js';

/** The name of every scalar type. */
export const SCALAR_NAMES = Object.keys(SCALARS) as readonly ScalarName[];
const VECTOR_WIDTHS = [2, 3, 4, 8, 16];

/** Stores one entry of the scalar's typed array. It differs from the scalar's writer for `half`, held as bits. */
export function hostEntryWriter(scalar: ScalarName): Writer {
  return SCALARS[scalar === 'half' ? 'ushort' : scalar].write;
}

function scalarLayout(scalar: ScalarName): Layout {
  const { Array, takes, write } = SCALARS[scalar];
  const size = Array.BYTES_PER_ELEMENT;
  const shape = { byteLength: size, alignment: size, width: 1 };
  return new Layout({ type: scalar, name: scalar, scalar, key: scalar, Array, takes, write, ...shape });
}

function vectorWriter(scalar: ScalarName, lane: Layout, width: number, lanes: number): Writer {
  const writeEntry = hostEntryWriter(scalar);
  const size = lane.byteLength;
  return (view, at, value) => {
    const isPlain = Array.isArray(value);
    if (!isPlain && !lane.holds(value)) return false;
    const values = value as ArrayLike<unknown>;
    if (values.length !== width && values.length !== lanes) return false;
    const write = isPlain ? lane.write : writeEntry;
    for (let i = 0; i < width; i++) if (!write(view, at + i * size, values[i])) return false;
    return width === lanes || write(view, at + width * size, 0);
  };
}

function vectorLayout(scalar: ScalarName, lane: Layout, width: number): Layout {
  const name = `${scalar}${width}` as ElementName;
  const lanes = width === 3 ? 4 : width;
  const size = lanes * lane.byteLength;
  return new Layout({
    type: name,
    name,
    byteLength: size,
    alignment: size,
    scalar,
    width,
    Array: lane.Array,
    key: scalar,
    takes: `an array of ${width} numbers${lane.takes === 'a number' ? '' : `, each ${lane.takes}`}`,
    write: vectorWriter(scalar, lane, width, lanes),
  });
}

const LAYOUTS = new Map<string, Layout>();
for (const scalar of SCALAR_NAMES) {
  const lane = scalarLayout(scalar);
  LAYOUTS.set(scalar, lane);
  for (const width of VECTOR_WIDTHS) LAYOUTS.set(`${scalar}${width}`, vectorLayout(scalar, lane, width));
}

/** The layout of an OpenCL C scalar or vector type, if the name is one. */
export function findLayout(name: string): Layout | undefined {
  return LAYOUTS.get(name);
}

/** Names from C, JavaScript and NumPy, which no spelling suggestion would lead to the right type. */
const FOREIGN_NAMES = new Map<string, ScalarName>([
  ['int32', 'int'],
  ['uint32', 'uint'],
  ['int64', 'long'],
  ['uint64', 'ulong'],
  ['float32', 'float'],
  ['float64', 'double'],
  ['unsigned', 'uint'],
  ['unsigned char', 'uchar'],
  ['unsigned short', 'ushort'],
  ['unsigned int', 'uint'],
  ['unsigned long', 'ulong'],
  ['bool', 'uchar'],
  ['size_t', 'ulong'],
]);

/** ' Did you mean "float"?' for a mistaken type name, or ''. */
export function suggestType(type: unknown): string {
  if (typeof type !== 'string') return '';
  const meant = FOREIGN_NAMES.get(type);
  return meant ? ` Did you mean "${meant}"?` : suggest(type, [...LAYOUTS.keys()]);
}

// C that moves elements in and out of global memory.
import { type Element, unsignedOf, vectorOf } from './element.js';

const halfSuffix = (width: number): string => vectorOf(width === 1 ? '_half' : 'a_half', width);

/** C for the value at `index` of the untyped global `pointer`. Halves need no extension this way. */
export function load({ name, scalar, width }: Element, pointer: string, index: string): string {
  if (scalar === 'half') return `vload${halfSuffix(width)}(${index}, (global const half*)${pointer})`;
  return `((global const ${name}*)${pointer})[${index}]`;
}

/** C that stores `value` at `index` of the untyped global `pointer`. */
export function store({ name, scalar, width }: Element, pointer: string, index: string, value: string): string {
  if (scalar === 'half') return `vstore${halfSuffix(width)}(${value}, ${index}, (global half*)${pointer})`;
  return `((global ${name}*)${pointer})[${index}] = ${value}`;
}

/** C for `width` consecutive scalars of an element's kind, from the scalar at `index` on, which need not be aligned. */
export function loadRun({ scalar }: Element, width: number, pointer: string, index: string): string {
  const at = `(global const ${scalar}*)${pointer} + (${index})`;
  if (scalar === 'half') return `${vectorOf('vload_half', width)}(0, ${at})`;
  return width === 1 ? `*(${at})` : `vload${width}(0, ${at})`;
}

/** C that stores a vector as `loadRun` loads it. */
export function storeRun({ scalar }: Element, width: number, pointer: string, index: string, value: string): string {
  return `vstore${scalar === 'half' ? '_half' : ''}${width}(${value}, 0, (global ${scalar}*)${pointer} + (${index}))`;
}

/** C that declares `alias` as plain bits of an element's size, for moving elements without looking into them. */
export function opaque({ byteLength }: Element, alias: string): string {
  const word = Math.min(8, byteLength & -byteLength);
  if (word === byteLength) return `typedef ${unsignedOf(word)} ${alias};`;
  // A struct may be aligned to less than its size suggests, but buffers start on a far coarser boundary.
  return `typedef struct { ${unsignedOf(word)} words[${byteLength / word}]; } ${alias};`;
}

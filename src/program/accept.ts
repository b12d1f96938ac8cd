// What each kind of parameter takes.
import { encodedAs, type Layout, type StructType } from '../elements/index.js';
import { CommandQueue } from '../execution/queue.js';
import { DeviceImage } from '../memory/image.js';
import { LocalMemory } from '../memory/local-memory.js';
import { Pipe } from '../memory/pipe.js';
import { Sampler } from '../memory/sampler.js';
import { TypedMemory } from '../memory/typed-memory.js';
import { CL } from '../raw/generated/constants.js';
import { type ParamInfo, targetOf } from './params.js';
import { builtinLayout, declares, fieldMismatch, type ResolvedType, resolveType } from './probe.js';
import type { ProgramState } from './program-state.js';
import { type Accept, Slot } from './slot.js';

/** A parameter, and where it is declared. */
export interface Site {
  readonly program: ProgramState;
  readonly kernelName: string;
  /** Undefined where nothing is known of it. */
  readonly param: ParamInfo | undefined;
  /** The type names in the kernel that only a probe can resolve. */
  readonly aliases: readonly string[];
}

const OBJECT_TYPES = /^(void|sampler_t|queue_t|image[123]d\w*_t|\?)$/;

/** The name in a parameter's type that only a probe can resolve, if it has one. */
export function aliasIn(param: ParamInfo): string | undefined {
  const name = targetOf(param);
  const isImage = param.access !== 'none' && !param.qualifiers.has('pipe');
  return builtinLayout(name) || OBJECT_TYPES.test(name) || isImage ? undefined : name;
}

function resolve({ program, kernelName, param, aliases }: Site): ResolvedType {
  const layout = param && builtinLayout(targetOf(param));
  if (layout) return { is: 'builtin', layout };
  const alias = param && aliasIn(param);
  return alias ? resolveType(program, kernelName, alias, aliases) : { is: 'unknown' };
}

/** Whether elements of `layout` can be what a pointer points to, or a struct passed by value. Says what can, if not. */
function fits(site: Site, slot: Slot, layout: Layout, noun: string): boolean {
  if (layout === slot.approved) return true;
  const { program, kernelName, param } = site;
  const struct = layout.scalar ? undefined : (layout.type as StructType);
  if (!(struct && param && declares(program, targetOf(param), struct))) {
    const type = resolve(site);
    if (type.is === 'builtin') {
      slot.takes = `${noun} of ${type.layout.scalar} or its vectors`;
      if (layout.key !== type.layout.key) return false;
    } else if (type.is === 'struct') {
      const target = targetOf(param!);
      slot.takes = `${noun} of a struct(...) with the fields of ${target}`;
      if (!struct) return false;
      const mismatch =
        struct.byteLength === type.byteLength
          ? fieldMismatch(program, kernelName, target, struct)
          : `it has ${struct.byteLength} bytes, and the kernel's has ${type.byteLength}`;
      if (mismatch) {
        slot.takes += ` (the struct ${struct.name} given differs: ${mismatch})`;
        return false;
      }
    }
  }
  slot.approved = layout;
  return true;
}

const pointer =
  (site: Site): Accept =>
  (slot, value) => {
    if (value === null) return slot.holdHandle(null);
    if (!(value instanceof TypedMemory)) {
      slot.takes = `a buffer${site.param ? ` of ${targetOf(site.param)}` : ''}, or null`;
      return false;
    }
    const { operand, layout } = value;
    if (!fits(site, slot, layout, 'a buffer')) return false;
    slot.pointee = layout;
    return slot.holdOperand(operand);
  };

const local =
  (site: Site): Accept =>
  (slot, value) => {
    if (value instanceof LocalMemory)
      return fits(site, slot, value.layout, 'localMemory') && slot.holdLocal(value.byteLength);
    slot.takes = 'localMemory(type, length)';
    return false;
  };

function holdBytes(slot: Slot, value: ArrayBufferView): true {
  new Uint8Array(slot.bytes(value.byteLength).buffer).set(
    new Uint8Array(value.buffer, value.byteOffset, value.byteLength),
  );
  return true;
}

/** A value whose type is a typedef or a struct, or is not known. */
const otherValue =
  (site: Site): Accept =>
  (slot, value) => {
    const encoded = encodedAs(value);
    const { program, param } = site;
    if (
      encoded &&
      (encoded === slot.approved || (param && declares(program, param.type, encoded.type as StructType)))
    ) {
      slot.approved = encoded;
      slot.takes = encoded.takes;
      return encoded.write(slot.bytes(encoded.byteLength), 0, value);
    }
    const type = resolve(site);
    if (type.is === 'builtin') return slot.holdBuiltin(type.layout, value);
    if (type.is === 'unknown') {
      slot.takes =
        'a typed array such as Uint32Array.of(5), as its type is not known; or give program.kernel(name, { params: [...] })';
      if (value instanceof Sampler) return slot.holdOperand(value.resource);
      return ArrayBuffer.isView(value) && value.byteLength > 0 && holdBytes(slot, value);
    }
    // Only a struct has fields to compare; a union is approved by its size.
    const comparable = encoded && (type.is === 'struct' || encoded.byteLength === type.byteLength);
    if (comparable && !fits(site, slot, encoded, 'the encoded bytes')) return false;
    slot.takes = `the ${type.byteLength} bytes of a ${param!.type}, as a struct's encode() gives them`;
    return ArrayBuffer.isView(value) && value.byteLength === type.byteLength && holdBytes(slot, value);
  };

const FORBIDDING_FLAGS = {
  none: 0,
  read_only: CL.MEM_WRITE_ONLY,
  write_only: CL.MEM_READ_ONLY,
  read_write: CL.MEM_READ_ONLY | CL.MEM_WRITE_ONLY,
};

function image({ type, access }: ParamInfo): Accept {
  // A typedef hides the type, which then only the driver can check.
  const wanted = /^image[123]d(_array|_buffer)?/.exec(type)?.[0];
  const forbidding = FORBIDDING_FLAGS[access];
  return (slot, value) => {
    const state = value instanceof DeviceImage ? value.resource : undefined;
    if (state && (!wanted || state.shape.type === wanted) && !(state.flags & forbidding))
      return slot.holdOperand(state);
    slot.takes = `a DeviceImage of type ${wanted ?? type}${access === 'none' ? '' : ` whose access allows ${access}`}`;
    return false;
  };
}

function pipe(site: Site): Accept {
  let packetSize: number | undefined;
  const sizeOf = (type: ResolvedType): number =>
    type.is === 'builtin' ? type.layout.byteLength : type.is === 'unknown' ? 0 : type.byteLength;
  return (slot, value) => {
    if (value instanceof Pipe) {
      const state = value.resource;
      if (state.layout && state.layout === slot.approved) return slot.holdOperand(state);
      packetSize ??= sizeOf(resolve(site));
      // Of a foreign pipe, only the size is known.
      if (packetSize === 0 || packetSize === value.packetSize) {
        if (!state.layout || fits(site, slot, state.layout, 'a Pipe')) return slot.holdOperand(state);
        if (resolve(site).is === 'struct') return false;
      }
    }
    slot.takes = `a Pipe of ${site.param!.type}`;
    return false;
  };
}

const sampler: Accept = (slot, value) => {
  slot.takes = 'a Sampler';
  return value instanceof Sampler && slot.holdOperand(value.resource);
};

const deviceQueue: Accept = (slot, value) => {
  slot.takes = 'a CommandQueue made with { onDevice: true }';
  return value instanceof CommandQueue && value.resource.onDevice && slot.holdHandle(value.resource);
};

/** With nothing known of a parameter, an argument's own kind decides. */
function anything(site: Site): Accept {
  const kinds = [pointer(site), local(site), deviceQueue, otherValue(site)];
  return (slot, value) =>
    value instanceof DeviceImage || value instanceof Pipe
      ? slot.holdOperand(value.resource)
      : kinds.some((accept) => accept(slot, value));
}

function acceptFor(site: Site): Accept {
  const { param } = site;
  if (!param) return anything(site);
  const { type, addressSpace, access, qualifiers } = param;
  if (qualifiers.has('pipe')) return pipe(site);
  if (access !== 'none' || /^image[123]d\w*_t$/.test(type)) return image(param);
  if (type === 'sampler_t') return sampler;
  if (type === 'queue_t') return deviceQueue;
  if (addressSpace === 'local') return local(site);
  if (addressSpace !== 'private') return pointer(site);
  const layout = builtinLayout(type);
  return layout ? (slot, value) => slot.holdBuiltin(layout, value) : otherValue(site);
}

/** The slot for the parameter at `index`. */
export function slotFor(site: Site, index: number): Slot {
  const { param } = site;
  const reads = param?.qualifiers.has('const') || param?.addressSpace === 'constant' || param?.access === 'read_only';
  return new Slot(site.program.context, index, !reads, acceptFor(site));
}

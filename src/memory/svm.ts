import { type ElementOfArray, type ElementType, type HostArray, type Layout, layoutOf } from '../elements/index.js';
import { InvalidOperation, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, flag, oneOf } from '../errors/options.js';
import { contextOf, otherContext } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import { type Claim, knownResource } from '../ownership/foreign.js';
import type { Tenure } from '../ownership/owner.js';
import { CL } from '../raw/generated/constants.js';
import { type Access, accessFlags } from './access.js';
import { bytesFor, checkFit } from './element.js';
import { elementsIn, type HostData, layoutFor } from './host-array.js';
import { checkViewSize, viewsAllowed } from './host-view.js';
import { LinearBuffer } from './linear-buffer.js';
import { createSvm, createSvmFrom, requireSvm, SvmState } from './svm-state.js';

/** How SVM is shared: `'coarse'` by commands and mappings, `'fine'` through `data` as well. */
export type Grain = 'coarse' | 'fine';

/** The options of `SvmBuffer.from`. */
export interface SvmOptions {
  /** By default `'coarse'`, which every device with SVM has. */
  readonly grain?: Grain;
  /** Let host and kernels share atomics while a kernel runs. It needs fine grain. */
  readonly atomics?: boolean;
  /** What kernels may do; by default `'read_write'`. */
  readonly access?: Access;
}

/** The options of `SvmBuffer.create`. */
export interface NewSvmOptions extends SvmOptions {
  /** Skip the zeroing. */
  readonly uninitialized?: boolean;
}

/** What the driver cannot say of SVM that foreign code allocated. */
export interface ForeignSvmOptions {
  /** Its number of elements. */
  readonly length?: number;
  /** By default `'coarse'`. */
  readonly grain?: Grain;
}

const CALL = 'clSVMAlloc';
const GRAIN_FLAGS = { coarse: 0, fine: CL.MEM_SVM_FINE_GRAIN_BUFFER };

function flagsOf({ grain = 'coarse', atomics, access }: SvmOptions): number {
  const grainFlag = oneOf(GRAIN_FLAGS, grain, 'grain');
  if (flag(atomics, 'atomics') && !grainFlag) throw new InvalidValue("atomics needs { grain: 'fine' }.", CALL);
  return accessFlags({ access }) | grainFlag | (atomics ? CL.MEM_SVM_ATOMICS : 0);
}

function claimSvm<T extends ElementType>(
  ctx: Context,
  handle: bigint,
  type: T,
  options: ForeignSvmOptions,
  claim: Claim,
): SvmBuffer<T> {
  const layout = layoutOf(type);
  const context = contextOf(ctx);
  checkOptions(options, ['length', 'grain'], 'SvmBuffer.fromHandle');
  const known = knownResource<SvmState>(handle, 'SvmBuffer', CALL);
  if (known) {
    if (known.context !== context) throw otherContext(known, 'The handle', CALL);
    if (claim === 'adopt') throw new InvalidOperation('The library already owns this memory. Use fromHandle.', CALL);
    checkFit(layout, known.byteLength, CALL);
    known.expose();
    return new SvmBuffer(known.retain(), undefined, layout);
  }
  const flags = flagsOf(options);
  requireSvm(context, flags);
  const svm = new SvmState(context, handle, bytesFor(layout, options.length, CALL), flags, claim === 'adopt');
  svm.expose();
  return new SvmBuffer(svm, undefined, layout);
}

/** Shared virtual memory, whose `handle` is the same address for host and kernels. It is freed only after its commands. */
export class SvmBuffer<T extends ElementType = ElementType> extends LinearBuffer<T, SvmState> {
  /** The name of the class. */
  declare readonly kind: 'SvmBuffer';
  #data: HostArray<T> | undefined;

  /** @internal */
  constructor(resource: SvmState, tenure: Tenure, layout: Layout) {
    super(resource, tenure, layout);
    resource.view?.keep(this);
  }

  /** A new allocation of `length` zeroed elements. You own it. */
  static create<T extends ElementType>(
    ctx: Context,
    type: T,
    length: number,
    options: NewSvmOptions = {},
  ): SvmBuffer<T> {
    const context = contextOf(ctx);
    const layout = layoutOf(type);
    checkOptions(options, ['grain', 'atomics', 'access', 'uninitialized'], 'SvmBuffer.create');
    const zeroed = !flag(options.uninitialized, 'uninitialized');
    return new SvmBuffer(
      createSvm(context, bytesFor(layout, length, CALL), flagsOf(options), zeroed),
      undefined,
      layout,
    );
  }

  /** A new allocation holding a copy of `data`, as elements of `type`. You own it. */
  static from<T extends ElementType>(
    ctx: Context,
    data: HostData<T>,
    options: SvmOptions & { readonly type: T },
  ): SvmBuffer<T>;
  /** A new allocation holding a copy of `data`, whose class gives the element type. You own it. */
  static from<A extends HostArray | Uint8ClampedArray>(
    ctx: Context,
    data: A,
    options?: SvmOptions,
  ): SvmBuffer<ElementOfArray<A>>;
  static from(ctx: Context, data: ArrayBufferView, options: SvmOptions & { type?: ElementType } = {}): SvmBuffer {
    const context = contextOf(ctx);
    checkOptions(options, ['grain', 'atomics', 'access', 'type'], 'SvmBuffer.from');
    const layout = layoutFor(data, options.type);
    elementsIn(data, layout, 'The new SvmBuffer', CALL);
    return new SvmBuffer(createSvmFrom(context, data, flagsOf(options)), undefined, layout);
  }

  /** Another owner of the allocation at `handle`. One from foreign code needs a `length`, and is never freed. You own it. */
  static fromHandle<T extends ElementType>(
    ctx: Context,
    handle: bigint,
    type: T,
    options: ForeignSvmOptions = {},
  ): SvmBuffer<T> {
    return claimSvm(ctx, handle, type, options, 'retain');
  }

  /** Takes over, unless it throws, what `clSVMAlloc` returned. It needs a `length`. You own the result. */
  static adopt<T extends ElementType>(
    ctx: Context,
    handle: bigint,
    type: T,
    options: ForeignSvmOptions = {},
  ): SvmBuffer<T> {
    return claimSvm(ctx, handle, type, options, 'adopt');
  }

  /** How it is shared. */
  get grain(): Grain {
    return this.resource.view ? 'fine' : 'coarse';
  }

  /** The elements of fine-grained memory, in place, borrowed: the array is empty once the last owner is disposed. */
  get data(): HostArray<T> {
    const { view, byteLength } = this.resource;
    if (this.#data?.length) return this.#data;
    if (!view)
      throw new InvalidOperation("Coarse-grained SVM has no data. Use map(), or { grain: 'fine' }.", 'clEnqueueSVMMap');
    if (!viewsAllowed())
      throw new Unsupported('Electron forbids arrays over native memory. Use read, write or map.', CALL);
    checkViewSize(byteLength, CALL);
    return (this.#data = view.array(this.layout, this) as HostArray<T>);
  }

  /** @internal */
  protected override summary(): object {
    return { ...super.summary(), grain: this.grain };
  }
}

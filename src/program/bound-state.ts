import { encodedAs, markEncoded } from '../elements/index.js';
import { InvalidArgIndex, InvalidKernelArgs } from '../errors/generated/codes.js';
import { suggest, wrongKind } from '../errors/options.js';
import type { Command, Route } from '../execution/command.js';
import type { ContextState } from '../execution/context-state.js';
import { type Async, commandKeys, type CommandOptions, routeOf } from '../execution/route.js';
import { MirroredBuffer } from '../memory/mirrored.js';
import type { SvmState } from '../memory/svm-state.js';
import { Owner } from '../ownership/owner.js';
import { releasingOnError, Resource } from '../ownership/resource.js';
import type { KernelState } from './kernel-state.js';
import { isOptions, type LaunchOptions, type LaunchRange, NDRange, SIZE_KEYS, svmOf } from './range.js';

/** The range of a bound kernel. Events belong to one launch, and so go to `run`. */
export type BindOptions = Omit<LaunchOptions, 'after'>;

const BIND_KEYS = [...SIZE_KEYS, 'queue', 'svm'];
const RUN_KEYS = commandKeys();

/** A value that stays as it is now: an owner of our own, or a copy of an array. */
function keep(value: unknown): unknown {
  if (value instanceof Owner) return value.retainAs('library');
  if (Array.isArray(value)) return value.slice();
  if (!ArrayBuffer.isView(value)) return value;
  if (value instanceof DataView)
    return new DataView(value.buffer.slice(value.byteOffset, value.byteOffset + value.byteLength));
  // A Buffer's own slice would share its memory.
  const copy = Uint8Array.prototype.slice.call(value);
  const layout = encodedAs(value);
  return layout ? markEncoded(copy, layout) : copy;
}

/** The state of a bound kernel. The arguments live here, and reach the shared native kernel at each launch. */
export class BoundState extends Resource {
  readonly context: ContextState;
  readonly kernel: KernelState;
  readonly values: unknown[];
  range = new NDRange();
  /** Undefined for the default queue. */
  private route: Route | undefined = undefined;
  private svm: readonly SvmState[] | undefined = undefined;
  private unset: number;
  private mirrors = 0;

  private constructor(kernel: KernelState) {
    super('BoundKernel', 0n, undefined, kernel);
    this.context = kernel.context;
    this.kernel = kernel;
    this.values = kernel.slots.map(() => undefined);
    this.unset = this.values.length;
  }

  static create(kernel: KernelState, range: LaunchRange<BindOptions>, args: readonly unknown[]): BoundState {
    if (args.length > kernel.slots.length) throw kernel.wrongCount(args.length);
    const bound = new BoundState(kernel);
    releasingOnError(bound, () => {
      bound.setRange(range);
      for (const [index, value] of args.entries()) if (value !== undefined) bound.set(index, value);
    });
    return bound;
  }

  override expose(): bigint {
    this.exposed = true;
    return this.kernel.expose();
  }

  setRange(given: LaunchRange<BindOptions>): void {
    const { context, kernel } = this;
    const options = isOptions(given) ? given : undefined;
    const route = routeOf(context, options, BIND_KEYS, 'kernel.bind');
    const svm = options && svmOf(context, options);
    const limits = kernel.limitsOn(route.queue.device);
    const range = new NDRange();
    range.set(options ? options.global : given, options, limits.required);
    limits.check(range, 0);
    const before = this.pinned();
    [this.range, this.route, this.svm] = [range, options?.queue && route, svm];
    for (const resource of this.pinned()) resource.pin();
    for (const resource of before) resource.unpin();
  }

  set(key: unknown, value: unknown): void {
    const index = this.indexOf(key);
    this.kernel.accept(index, value);
    const old = this.values[index];
    this.values[index] = typeof value === 'object' ? keep(value) : value;
    this.mirrors += Number(value instanceof MirroredBuffer) - Number(old instanceof MirroredBuffer);
    if (old === undefined) this.unset--;
    else if (old instanceof Owner) old.dispose();
  }

  launch(options: Async<CommandOptions> | undefined): Command {
    const { kernel, values } = this;
    if (this.unset > 0) throw this.incomplete();
    const route = routeOf(this.context, options, RUN_KEYS, 'BoundKernel.run', this.route);
    if (kernel.heldArgs !== values) {
      kernel.acceptAll(values, true);
      // A mirrored buffer can get a new device side.
      if (this.mirrors === 0) kernel.heldArgs = values;
    }
    return kernel.launch(this.range, route, this.svm);
  }

  /** The name of each parameter, or its index where it has none. */
  names(): string[] {
    return this.kernel.signature.params.map((param, index) => param?.name || String(index));
  }

  override toString(): string {
    return super.toString().replace(this.kind, () => `${this.kind} ${this.kernel.signature.name}`);
  }

  protected override destroy(): void {
    for (const value of this.values) if (value instanceof Owner) value.dispose();
    for (const resource of this.pinned()) resource.unpin();
  }

  private pinned(): Resource[] {
    return [...(this.route ? [this.route.queue] : []), ...(this.svm ?? [])];
  }

  private indexOf(key: unknown): number {
    if (typeof key !== 'string' && typeof key !== 'number') throw wrongKind('The parameter', 'a name or an index', key);
    const { params } = this.kernel.signature;
    const index = typeof key === 'number' ? key : params.findIndex((param) => key !== '' && param?.name === key);
    if (index in params) return index;
    const names = this.names();
    const detail = `${this.kernel.toString()} has no parameter ${JSON.stringify(key)}.${suggest(String(key), typeof key === 'string' ? names : [])}`;
    throw new InvalidArgIndex(`${detail} Its parameters are ${names.join(', ')}.`, 'clSetKernelArg');
  }

  private incomplete(): InvalidKernelArgs {
    const missing = this.names().filter((_, index) => this.values[index] === undefined);
    return new InvalidKernelArgs(
      `${this.toString()} has no value for ${missing.join(', ')}. Give each with set().`,
      'clEnqueueNDRangeKernel',
    );
  }
}

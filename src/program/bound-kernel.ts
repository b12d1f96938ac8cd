import { ContextMember } from '../execution/context-member.js';
import type { DeviceEvent } from '../execution/event.js';
import { enqueue, perform, performAsync } from '../execution/forms.js';
import type { Async, CommandOptions } from '../execution/route.js';
import { wrap } from '../ownership/owner.js';
import type { BindOptions, BoundState } from './bound-state.js';
import type { Kernel } from './kernel.js';
import type { LaunchRange } from './range.js';
import type { ArgumentFor, KernelArgument, NotLiteral, ParamKey, Signature } from './signature/index.js';

/** A kernel with its range and arguments, which it retains. Several may share one kernel. Made by `kernel.bind`. */
export class BoundKernel<P extends Signature = Signature> extends ContextMember<BoundState> {
  /** The kernel, borrowed. */
  get kernel(): Kernel {
    return wrap(this.resource.kernel, this);
  }

  /** Replaces one argument, by a name or index that is not known until run time. Returns this same owner. */
  set<Key extends string | number>(parameter: Key & NotLiteral<`${Key}`>, value: KernelArgument): this;
  /** Replaces one argument, by its parameter's name or index. An array is copied. Returns this same owner. */
  set<Key extends ParamKey<P>>(parameter: Key, value: ArgumentFor<P, Key>): this;
  set(parameter: string | number, value: unknown): this {
    this.#state().set(parameter, value);
    return this;
  }

  /** Replaces the range, with its queue. Returns this same owner. */
  setRange(range: LaunchRange<BindOptions>): this {
    this.resource.setRange(range);
    return this;
  }

  /** Queues a launch. Returns this same owner. */
  run(options?: CommandOptions): this {
    perform(this.#state().launch(options));
    return this;
  }

  /** As `run`; resolves when the launch is done. */
  runAsync(options?: Async<CommandOptions>): Promise<void> {
    return performAsync(() => this.#state().launch(options));
  }

  /** As `run`. You own the event. */
  enqueue(options?: CommandOptions): DeviceEvent {
    return enqueue(this.#state().launch(options));
  }

  /** @internal */
  protected summary(): object {
    const bound = this.resource;
    return {
      global: bound.range.global,
      args: Object.fromEntries(bound.names().map((name, index) => [name, bound.values[index]])),
    };
  }

  #state(): BoundState {
    return this.lease.live === true && this.held.counts.alive === true ? this.held : this.resource;
  }
}

// A fresh set of objects for one trial of an action.
import type { CommandOptions, Context, Device, Owner, Program } from 'cl4ts';
import { kinds } from './kinds.js';
import { LENGTH, makersOf, type Supplier } from './supplier.js';

/** Makes each object the first time it is asked for, and owns them all. */
export class Fixture implements Supplier, Disposable {
  readonly root: Device;
  readonly ctx: Context;
  readonly program: () => Program;
  route: CommandOptions = {};
  /** By class and slot, oldest first. */
  readonly objects = new Map<string, Owner>();
  readonly outputs: Uint32Array[] = [];

  /** Takes over `ctx`. */
  constructor(root: Device, ctx: Context, program: (ctx: Context) => Program) {
    this.root = root;
    this.ctx = ctx;
    this.program = () => program(ctx);
  }

  has(kind: string): boolean {
    return kinds[kind]!.available?.(this.root) ?? true;
  }

  // oxlint-disable-next-line no-unnecessary-type-parameters
  get<T extends Owner>(kind: string, slot = 0): T {
    const key = `${kind} ${slot}`;
    if (!this.objects.has(key)) {
      const make = makersOf(kinds[kind]!)[kind === 'MirroredBuffer' ? slot : 0]!;
      this.objects.set(key, make(this) as Owner);
    }
    return this.objects.get(key) as T;
  }

  data(): Uint32Array {
    const first = 1000 * (this.objects.size + 1);
    return Uint32Array.from({ length: LENGTH }, (_, index) => first + index);
  }

  output(): Uint32Array {
    return (this.outputs[0] = new Uint32Array(LENGTH));
  }

  retained<T extends Owner>(owner: T): T {
    return owner;
  }

  /** Parents go first, which is the harder order. */
  [Symbol.dispose](): void {
    this.ctx.dispose();
    for (const owner of this.objects.values()) owner.dispose();
  }
}

import type { ElementCheck, ElementType, Layout } from '../elements/index.js';
import { ContextMember, type Member } from '../execution/context-member.js';
import type { Operand } from '../execution/operand.js';
import type { Tenure } from '../ownership/owner.js';

/** The base of everything that a kernel can take for a `global` or `constant` pointer: elements of one type. */
export abstract class TypedMemory<
  T extends ElementType = ElementType,
  R extends Member = Member,
> extends ContextMember<R> {
  /** Never set. It lets the compiler check the element type against a kernel's parameter. */
  declare readonly elementCheck?: ElementCheck<T>;
  /** @internal */
  readonly layout: Layout;

  /** @internal */
  constructor(resource: R, tenure: Tenure, layout: Layout) {
    super(resource, tenure);
    this.layout = layout;
  }

  /** @internal The memory that a kernel gets. */
  abstract get operand(): Operand;

  /** @internal `layout`, by a name that no other class has: a launch tests for it faster than by `instanceof`. */
  get pointee(): Layout {
    return this.layout;
  }

  /** The type of its elements. */
  get type(): T {
    this.assertUsable();
    return this.layout.type as T;
  }

  /** The number of elements. */
  get length(): number {
    return this.byteLength / this.layout.byteLength;
  }

  /** Its size in bytes. */
  get byteLength(): number {
    return this.resource.footprint;
  }

  /** @internal */
  protected override rewrap(tenure: Tenure): this {
    return new (this.constructor as new (...args: unknown[]) => this)(this.held, tenure, this.layout);
  }

  /** @internal */
  protected summary(): object {
    return { type: this.layout.name, length: this.length };
  }
}

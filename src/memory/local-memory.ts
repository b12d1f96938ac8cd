import { type ElementCheck, type ElementType, type Layout, layoutOf } from '../elements/index.js';
import { InvalidArgSize } from '../errors/generated/codes.js';
import { whole } from '../errors/ranges.js';

/** A request for work-group memory, for a `local T*` parameter. It holds nothing, and needs no disposal. */
export class LocalMemory<T extends ElementType = ElementType> {
  /** The name of the class. */
  readonly kind = 'LocalMemory';
  /** The type of its elements. */
  readonly type: T;
  /** The number of elements that each work-group gets. */
  readonly length: number;
  /** Their size in bytes. */
  readonly byteLength: number;
  /** Never set. It lets the compiler check the element type against a kernel's parameter. */
  declare readonly elementCheck?: ElementCheck<T>;
  readonly #layout: Layout;

  /** @internal */
  constructor(type: T, length: number) {
    this.#layout = layoutOf(type);
    this.type = type;
    this.length = whole(length, 'length', 'clSetKernelArg', InvalidArgSize, 1);
    this.byteLength = length * this.#layout.byteLength;
    Object.freeze(this);
  }

  /** @internal */
  get layout(): Layout {
    return this.#layout;
  }
}

/** `length` elements of memory for each work-group, to pass for a `local T*` parameter. It needs no disposal. */
export function localMemory<T extends ElementType>(type: T, length: number): LocalMemory<T> {
  return new LocalMemory(type, length);
}

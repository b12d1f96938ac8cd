/** Undoes things in reverse order, as `DisposableStack` does on later versions of Node. */
export class Scope implements Disposable {
  #undo: (() => void)[] = [];

  defer(undo: () => void): void {
    this.#undo.push(undo);
  }

  use<T extends Disposable>(resource: T): T {
    this.defer(() => resource[Symbol.dispose]());
    return resource;
  }

  /** Hands everything over to a new scope. */
  move(): Scope {
    const moved = new Scope();
    moved.#undo = this.#undo.splice(0);
    return moved;
  }

  [Symbol.dispose](): void {
    while (this.#undo.length > 0) this.#undo.pop()!();
  }
}

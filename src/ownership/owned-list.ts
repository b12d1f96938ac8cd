import type { Owner } from './owner.js';

/** Several owners as a read-only array. Disposing the list disposes each; `retain()` one to keep it longer. */
export interface OwnedList<T extends Owner> extends ReadonlyArray<T>, Disposable {
  /** Whether the list was disposed or moved. */
  readonly disposed: boolean;
  /** Disposes every element. */
  dispose(): void;
  /** A new list of new owners of the same objects. You own it. */
  retain(): OwnedList<T>;
  /** A new list that takes over the elements' references. You own it. */
  move(): OwnedList<T>;
}

/** A list of the owners that `make` gives for each item. If one throws, those made so far are disposed. */
export function ownedList<I, T extends Owner>(items: readonly I[], make: (item: I) => T): OwnedList<T> {
  const owners: T[] = [];
  let disposed = false;
  const dispose = (): void => {
    disposed = true;
    for (const owner of owners) owner.dispose();
  };
  try {
    for (const item of items) owners.push(make(item));
  } catch (error) {
    dispose();
    throw error;
  }
  const retain = (): OwnedList<T> => ownedList(owners, (owner) => owner.retain());
  const move = (): OwnedList<T> => {
    // Checked first, so that one disposed element does not cost the caller the others.
    for (const owner of owners) owner.assertUsable();
    const moved = ownedList(owners, (owner) => owner.move());
    disposed = true;
    return moved;
  };
  Object.defineProperties(owners, {
    disposed: { get: () => disposed },
    dispose: { value: dispose },
    [Symbol.dispose]: { value: dispose },
    retain: { value: retain },
    move: { value: move },
  });
  return Object.freeze(owners) as OwnedList<T>;
}

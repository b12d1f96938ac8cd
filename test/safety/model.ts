// What a program ought to hold, worked out from the ownership rules alone, and compared with what the layer and the
// driver have counted. The library's state is read only to tell which owners wrap the same object, and its handle:
// reading `handle` would change how the library treats it.
import assert from 'node:assert/strict';
import { type BufferPool, type Context, liveResources, type Owner, type UserEvent } from 'cl4ts';
import { layer } from '../support/layer-control.js';
import { available, shared } from './stage.js';
import { BYTES } from './supplier.js';

/** One underlying object. */
export interface Thing {
  readonly kind: string;
  readonly handle: bigint;
  /** What identifies its context; undefined for a device. */
  readonly home: object | undefined;
  /** Its owners, and the bound kernels that retain it. */
  references: number;
  /** Whether the library may hold one more: for a default queue, or the last one, kept back for children and work. */
  spare: boolean;
  /** Whether nothing was made from it or done with it, so that the driver has no references of its own. */
  pristine: boolean;
  /** The device side of a mirrored buffer can go while its lender stays. */
  droppable?: boolean;
  bytes: readonly [number, number];
  readonly viewOf: Thing[];
  readonly retains: Map<number, Thing>;
}

/** One wrapper. A borrowed view has a `lender`. */
export interface Holder {
  readonly owner: Owner;
  readonly thing: Thing;
  readonly lender?: Holder;
  live: boolean;
}

export const usable = ({ lender, live, thing, owner }: Holder): boolean =>
  lender ? lender.live && !(thing.droppable && owner.disposed) : live;

const foreignReferences = ({ handle }: Thing) => Number(handle === shared.context || handle === shared.program);

export class Model {
  holders: Holder[] = [];
  /** The user events that may not have been set. While there is one, releases may be put off. */
  readonly gates = new Set<Thing>();
  private readonly things = new Map<object, Thing>();
  private readonly ownersBefore = liveResources().length;

  /** Records a new owner. One that is a view of `inputs` adds no bytes. */
  own(owner: Owner, viewOf: Thing[] = []): Holder {
    const thing = this.thingOf(owner, false);
    if (viewOf.length > 0) Object.assign(thing, { bytes: [0, 0], viewOf, pristine: false });
    thing.references++;
    return this.add({ owner, thing, live: true });
  }

  lend(view: Owner, lender: Holder): Holder {
    const thing = this.thingOf(view, true);
    thing.droppable ||= lender.thing.kind === 'MirroredBuffer' && thing.kind === 'DeviceBuffer';
    return this.add({ owner: view, thing, lender: lender.lender ?? lender, live: true });
  }

  /** Records a disposal. */
  end(holder: Holder): void {
    if (holder.lender || !holder.live) return;
    holder.live = false;
    this.release(holder.thing);
  }

  retain(by: Thing, index: number, thing: Thing): void {
    const old = by.retains.get(index);
    thing.references++;
    by.retains.set(index, thing);
    if (old) this.release(old);
  }

  /** Keeps long programs from filling up with disposed wrappers. */
  forgetOldest(): void {
    const spent = this.holders.filter((holder) => !usable(holder));
    const forgotten = new Set(spent.slice(0, -8));
    this.holders = this.holders.filter((holder) => !forgotten.has(holder));
  }

  /** What must hold after every step. */
  check(): void {
    assert.deepEqual(layer.violations(), []);
    const owners = this.holders.filter((holder) => holder.live && !holder.lender);
    const reported = liveResources().slice(this.ownersBefore);
    assert.equal(
      reported
        .map(({ kind }) => kind)
        .sort()
        .join(),
      owners
        .map(({ thing }) => thing.kind)
        .sort()
        .join(),
    );
    for (const gate of this.gates) {
      const holder = owners.find(({ thing }) => thing === gate);
      if (!holder || ['complete', 'failed'].includes((holder.owner as UserEvent).status)) this.gates.delete(gate);
    }
    const checked = new Set<Thing>();
    for (const holder of this.holders) {
      if (holder.owner.disposed === usable(holder)) assert.fail(`${holder.thing.kind}.disposed is wrong`);
      if (usable(holder) && !checked.has(holder.thing)) this.checkCount(holder);
      if (usable(holder)) checked.add(holder.thing);
    }
  }

  /** What must hold once all queued work has ended. */
  checkBytes(): void {
    const holders = this.holders.filter(usable);
    const kept = new Set(holders.map(({ thing }) => thing));
    for (const thing of kept) for (const other of [...thing.viewOf, ...thing.retains.values()]) kept.add(other);
    const oneEach = [...new Map(holders.map((holder) => [holder.thing, holder.owner]))];
    for (const [{ kind, home }, ctx] of oneEach) {
      if (kind !== 'Context') continue;
      const { allocatedBytes } = ctx as Context;
      const idle = oneEach
        .filter(([thing]) => thing.kind === 'BufferPool' && thing.home === home)
        .reduce((sum, [, pool]) => sum + (pool as BufferPool).idleBytes, 0);
      const total = (end: 0 | 1) =>
        [...kept].reduce((sum, thing) => sum + (thing.home === home ? thing.bytes[end] : 0), idle);
      const [least, most] = [total(0), total(1) + (this.caching.has(home!) ? BYTES : 0)];
      assert.ok(least <= allocatedBytes && allocatedBytes <= most, `${allocatedBytes} bytes, not ${least} to ${most}`);
    }
  }

  /** The contexts whose cache may hold a buffer. */
  readonly caching = new Set<object>();

  private checkCount({ owner, thing }: Holder): void {
    const { kind, references } = thing;
    if (!available.get(kind)!.noun) return assert.equal(owner.referenceCount, references, `${kind}.referenceCount`);
    const least = references + foreignReferences(thing);
    const most = this.gates.size > 0 ? Infinity : least + Number(thing.spare);
    const [counted, driver] = [layer.count(thing.handle), owner.referenceCount];
    if (counted < Math.max(1, least) || counted > most || driver < counted)
      assert.fail(`${kind} should have ${least} references; the layer counts ${counted}, and the driver ${driver}`);
    if (thing.pristine) assert.equal(driver, counted, `${kind}.referenceCount`);
  }

  private add(holder: Holder): Holder {
    this.holders.push(holder);
    return holder;
  }

  private thingOf(owner: Owner, borrowed: boolean): Thing {
    const { kind, held } = owner;
    let thing = this.things.get(held);
    if (thing) return thing;
    const [least, most] = available.get(kind)!.bytes ?? [0, 0];
    thing = {
      kind,
      handle: held.handle,
      home: held.counts.scope,
      references: 0,
      spare: borrowed,
      pristine: !borrowed && ['DeviceBuffer', 'DeviceImage', 'Sampler', 'Kernel', 'UserEvent'].includes(kind),
      // What is first met as a property belongs to something else, which may have been counted already.
      bytes: borrowed ? [0, 2 * most] : [least, most],
      viewOf: [],
      retains: new Map(),
    };
    this.things.set(held, thing);
    if (kind === 'UserEvent') this.gates.add(thing);
    return thing;
  }

  private release(thing: Thing): void {
    if (--thing.references > 0) return;
    thing.spare = true;
    for (const retained of thing.retains.values()) this.release(retained);
    thing.retains.clear();
  }
}

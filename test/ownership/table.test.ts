// The members that every owning class has, on every class.
import { inspect } from 'node:util';
import { Context, Device, liveResources, type Owner, Platform, Program, UseAfterDispose } from 'cl4ts';
import { cl } from 'cl4ts/raw';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Fixture } from '../safety/fixture.js';
import { kinds } from '../safety/kinds.js';
import { lendersOf, SOURCE } from '../safety/supplier.js';

let program: Program;
beforeAll(() => {
  using ctx = Context.create();
  program = Program.build(ctx, SOURCE);
});
afterAll(() => program.dispose());

const fixture = () => new Fixture(Device.select(), program.context.retain(), () => program.retain());
const countOf = (kind: string) => liveResources().filter((resource) => resource.kind === kind).length;

/** What a disposed owner still answers. */
const HARMLESS = new Set(['constructor', 'disposed', 'dispose', 'label', 'toString', 'toJSON']);
const INTERNAL = new Set(['rewrap', 'summary', 'borrowed', 'copyTarget', 'pointee']);

/** The names of all the getters and methods of an object. */
function membersOf(owner: object): string[] {
  const prototype = Object.getPrototypeOf(owner);
  return prototype === Object.prototype ? [] : [...Object.getOwnPropertyNames(prototype), ...membersOf(prototype)];
}

describe.for(Object.entries(kinds))('%s', ([kind, entry]) => {
  /** Runs `body` with a new owner of this class. */
  const row = (name: string, body: (owner: Owner, s: Fixture) => unknown) =>
    test(name, async (t) => {
      using s = fixture();
      t.skip(!s.has(kind), `needs a device with ${kind}`);
      await body(s.get(kind), s);
    });

  row('disposal is idempotent', (owner) => {
    using other = owner.retain();
    const before = countOf(kind);
    expect([owner.kind, owner.disposed]).toEqual([kind, false]);
    owner.dispose();
    owner.dispose();
    owner[Symbol.dispose]();
    expect([owner.disposed, other.disposed, countOf(kind)]).toEqual([true, false, before - 1]);
    expect(other.referenceCount).toBeGreaterThan(0);
  });

  row('retain gives an independent owner, and one more reference', (owner, s) => {
    s.ctx.queue.finish();
    const before = owner.referenceCount;
    const other = owner.retain();
    expect(other.constructor).toBe(owner.constructor);
    expect([other.equals(owner), other.handle]).toEqual([true, owner.handle]);
    // A driver's threads may still be dropping their own references to these.
    if (!['DeviceEvent', 'Context', 'CommandQueue'].includes(kind)) expect(owner.referenceCount).toBe(before + 1);
    other.dispose();
    expect(owner.referenceCount).toBeLessThanOrEqual(before);
    expect(owner.disposed).toBe(false);
  });

  row('move takes the reference out of a using scope', (owner) => {
    const [before, { handle }] = [countOf(kind), owner];
    using moved = (() => {
      using scoped = owner;
      return scoped.move();
    })();
    expect([owner.disposed, moved.disposed, moved.handle, countOf(kind)]).toEqual([true, false, handle, before]);
  });

  row('a borrowed view follows its lender, and retain makes it yours', (owner) => {
    const before = countOf(kind);
    const view = owner.borrow();
    view.dispose();
    expect([view.disposed, view.equals(owner), countOf(kind)]).toEqual([false, true, before]);
    expect(() => view.move()).toThrow(/borrowed.*retain\(\)/);
    using mine = view.retain();
    owner.dispose();
    expect(view.disposed).toBe(true);
    expect(() => view.handle).toThrow(/was borrowed from an owner that has been disposed/);
    expect(mine.referenceCount).toBeGreaterThan(0);
  });

  row('its properties are borrowed', (owner) => {
    const before = liveResources().length;
    const views = Object.values(lendersOf(entry, owner)).flatMap((read) => read(owner) ?? []);
    expect(views.length > 0).toBe(kind !== 'Device');
    for (const view of views) {
      view.dispose();
      expect(view.disposed).toBe(false);
      expect(() => view.move()).toThrow(TypeError);
    }
    expect(liveResources()).toHaveLength(before);
    owner.dispose();
    for (const view of views) expect(() => view.handle).toThrow(UseAfterDispose);
  });

  row('equals tells objects apart', (owner, s) => {
    expect([owner.equals(owner), owner.equals(null), owner.equals({}), owner.equals(s.root)]).toEqual([
      true,
      false,
      false,
      false,
    ]);
    if (!['Program', 'Mapping'].includes(kind)) expect(owner.equals(s.get(kind, 1))).toBe(false);
  });

  row('its label shows in errors, leak reports and util.inspect', (owner) => {
    const label = 'caf\u00e9 "$&"';
    owner.label = label;
    try {
      expect(liveResources()).toContainEqual(expect.objectContaining({ kind, label }));
      expect(inspect(owner)).toContain(JSON.stringify(label));
      expect(() => (owner.label = 5 as any)).toThrow(TypeError);
      const spent = owner.retain();
      spent.dispose();
      expect(inspect(spent)).toMatch(/<disposed>$/);
      expect(() => spent.handle).toThrow(JSON.stringify(label));
    } finally {
      owner.label = undefined;
    }
  });

  row('every other use of a disposed owner throws UseAfterDispose', async (owner) => {
    owner.dispose();
    const lenient: string[] = [];
    for (const name of membersOf(owner).filter((one) => !HARMLESS.has(one) && !INTERNAL.has(one))) {
      const use = async () => {
        const member = (owner as any)[name];
        // These look at their arguments first.
        const args = { kernel: ['bump'], cached: ['key', () => 1], reinterpret: ['uint'], take: ['uint', 1] }[name];
        if (typeof member === 'function') await member.apply(owner, args ?? (/Rect/.test(name) ? [{}, {}] : []));
      };
      const error = await use().catch((thrown) => thrown);
      if (!(error instanceof UseAfterDispose)) lenient.push(`${name}: ${error}`);
    }
    expect(lenient).toEqual([]);
  });

  if (!['Context', 'Device'].includes(kind)) {
    row('it keeps its context alive', (owner, s) => {
      const { handle } = s.ctx;
      s.ctx.dispose();
      expect((owner as any).context.handle).toBe(handle);
    });
  }

  const { wrap, noun } = entry;
  if (!wrap) return;

  row('fromHandle adds a reference, and adopt takes over one', (owner, s) => {
    const { handle } = owner;
    using wrapped = wrap('fromHandle', s.ctx, handle);
    if (noun) expect((cl as any)[`clRetain${noun}`](handle)).toBe(0);
    using adopted = noun ? wrap('adopt', s.ctx, handle) : wrapped.retain();
    expect([wrapped.equals(owner), adopted.equals(owner), adopted.kind]).toEqual([true, true, kind]);
    owner.dispose();
    wrapped.dispose();
    expect([adopted.handle, adopted.referenceCount > 0]).toEqual([handle, true]);
  });

  row('a handle that will not do is refused, and stays the caller\u2019s', (owner, s) => {
    using elsewhere = Context.create();
    const wrongKind = s.get(kind === 'DeviceBuffer' ? 'Kernel' : 'DeviceBuffer');
    const before = wrongKind.referenceCount;
    for (const claim of ['fromHandle', 'adopt'] as const) {
      expect(() => wrap(claim, s.ctx, 0n)).toThrow(/not the handle of/);
      expect(() => wrap(claim, s.ctx, 4096 as any)).toThrow(TypeError);
      expect(() => wrap(claim, s.ctx, wrongKind.handle)).toThrow(new RegExp(`not an? ${kind}`));
      if ('context' in owner) expect(() => wrap(claim, elsewhere, owner.handle)).toThrow(/another context/);
    }
    expect(wrongKind.referenceCount).toBe(before);
  });
});

test('platforms and root devices are not counted', () => {
  const before = liveResources();
  for (const owner of [Platform.all()[0]!, Device.select()] as Owner[]) {
    const copies = [owner.retain(), owner.move()];
    for (const one of [owner, ...copies]) one.dispose();
    expect(copies.map((one) => !one.disposed && one.equals(owner))).toEqual([true, true]);
  }
  expect(liveResources()).toEqual(before);
});

describe('an OwnedList', () => {
  const allDisposed = (list: readonly Owner[]) => list.every(({ disposed }) => disposed);

  test('is a read-only array that disposes its elements', () => {
    const list = program.kernels();
    expect(list.map(({ name }) => name)).toContain('bump');
    expect(() => (list as any).pop()).toThrow(TypeError);
    using kept = list[0]!.retain();
    list.dispose();
    list[Symbol.dispose]();
    expect([list.disposed, allDisposed(list), kept.referenceCount]).toEqual([true, true, 1]);
    expect(() => list.retain()).toThrow(UseAfterDispose);
  });

  test('can be retained and moved', () => {
    using list = program.kernels();
    using copy = list.retain();
    using moved = list.move();
    expect([list.disposed, allDisposed(list), moved.disposed]).toEqual([true, true, false]);
    expect(moved.map((kernel, index) => kernel.equals(copy[index]) && kernel.referenceCount)).toEqual(
      list.map(() => 2),
    );
  });

  test('with a disposed element refuses to be retained or moved, and loses nothing', () => {
    using list = program.kernels();
    list.at(-1)!.dispose();
    expect(() => list.retain()).toThrow(UseAfterDispose);
    expect(() => list.move()).toThrow(UseAfterDispose);
    expect(list[0]!.referenceCount).toBe(1);
  });
});

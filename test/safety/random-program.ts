// Runs one random program against the library and the model.
import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import {
  type CommandOptions,
  Context,
  ExecStatusErrorForEventsInWaitList,
  InvalidOperation,
  MemCopyOverlap,
  type OwnedList,
  type Owner,
  Program,
  UseAfterDispose,
  type UserEvent,
} from 'cl4ts';
import { layer } from '../support/layer-control.js';
import { type Holder, Model, type Thing, usable } from './model.js';
import { available, baseline, eventually, ownersIn, patience, retainRaw, root, shared, warnings } from './stage.js';
import { type Action, LENGTH, lendersOf, makersOf, SOURCE, type Supplier } from './supplier.js';

/** One step: what to do, and the numbers that decide what to do it to. */
export type Step = readonly [verb: keyof typeof verbs, choices: readonly number[]];

/** How often each action and each verb has gone through. */
export const tally: Record<string, number> = {};
const count = (name: string) => (tally[name] = (tally[name] ?? 0) + 1);

/** How many more programs may be built. The others use the shared one, or do without. */
export const allowance = { builds: 0, log: false };

const listed = (part: 'make' | 'views' | 'use') =>
  [...available].flatMap(([kind, entry]) =>
    Object.entries(entry[part] ?? {}).map(([name, action]) => ({
      name: `${kind}: ${name}`,
      action,
      view: part === 'views',
    })),
  );
const makers = [...listed('make'), ...listed('views')];
const uses = listed('use');

class Skip extends Error {}

/** The refusals that a valid program can meet: mapped memory, a missing side, an unset or failed gate, an overlap. */
function tolerate(error: unknown): void {
  if (error instanceof Skip) return;
  const refusal = [InvalidOperation, ExecStatusErrorForEventsInWaitList, MemCopyOverlap].some(
    (Class) => error instanceof Class,
  );
  if (!refusal || String(error).includes('The driver reported')) throw error;
  if (allowance.log) console.error(`  refused: ${(error as Error).name}`);
}

class Run {
  readonly model = new Model();
  readonly trace: string[] = [];
  readonly lists: { list: OwnedList<Owner>; holders: Holder[] }[] = [];
  readonly pending = new Set<Promise<void>>();
  readonly faults: unknown[] = [];
  choices: readonly number[] = [];
  turn = 0;

  pick<T>(among: readonly T[]): T {
    if (among.length === 0) throw new Skip();
    return among[this.choices[this.turn++ % this.choices.length]! % among.length]!;
  }

  note(verb: string, holder?: Holder): void {
    const which = holder && ` ${holder.thing.kind} 0x${holder.thing.handle.toString(16)}`;
    this.trace.push(`${verb}${which ?? ''}${holder?.lender ? ' (borrowed)' : ''}`);
    if (allowance.log) console.error(this.trace.at(-1));
  }

  /** Any wrapper that passes `test`; by default a usable one. */
  some(verb: string, test: (holder: Holder) => unknown = usable): Holder {
    const holder = this.pick(this.model.holders.filter(test));
    this.note(verb, holder);
    return holder;
  }

  /** A `Context` for the object's context, which may have no owner left. */
  contextOf({ owner }: Holder): Context {
    return owner instanceof Context ? owner : (owner as any).context;
  }

  /** Runs an action in the context of some object, and records what it gave. */
  act(name: string, action: Action, view = false, anchor = this.anchor()): Holder[] {
    const inputs = new Map<string, Holder>();
    const retained = new Map<number, Thing>();
    this.note(name);
    const result = action(this.supplier(anchor, inputs, retained));
    const record = (value: unknown): Holder[] => {
      count(name);
      const given = [...inputs.values()];
      const viewOf = view ? given.map(({ thing }) => thing).filter(({ kind }) => available.get(kind)!.bytes) : [];
      const holders = ownersIn(value).map(
        (owner) => given.find((input) => input.owner === owner) ?? this.model.own(owner, viewOf),
      );
      if (given.length > 0) for (const { thing } of holders) thing.pristine = false;
      for (const [index, thing] of retained) this.model.retain(holders[0]!.thing, index, thing);
      if (Array.isArray(value) && holders.length > 0) this.lists.push({ list: value as any, holders });
      return holders;
    };
    if (!(result instanceof Promise)) return result === false ? [] : record(result);
    const settled: Promise<void> = result
      .then((value) => void record(value), tolerate)
      .catch((error) => void this.faults.push(error))
      .finally(() => this.pending.delete(settled));
    this.pending.add(settled);
    return [];
  }

  anchor(): Holder {
    const members = this.model.holders.filter((holder) => usable(holder) && holder.thing.home);
    return members.length > 0 ? this.pick(members) : this.model.own(Context.fromHandle(shared.context));
  }

  supplier(anchor: Holder, inputs: Map<string, Holder>, retained: Map<number, Thing>): Supplier {
    const ctx = this.contextOf(anchor);
    const find = (kind: string, slot: number): Holder => {
      const entry = available.get(kind)!;
      const fitting = this.model.holders.filter(
        (holder) =>
          usable(holder) &&
          holder.thing.kind === kind &&
          (holder.thing.home ?? anchor.thing.home) === anchor.thing.home &&
          (entry.fits?.(holder.owner) ?? true),
      );
      const taken = new Set([...inputs.values()].map(({ thing }) => thing));
      const free = fitting.filter(({ thing }) => !taken.has(thing));
      if (free.length > 0) return this.pick(free);
      const makerOfSlot = makersOf(entry)[kind === 'MirroredBuffer' ? slot : 0]!;
      return this.act(`${kind}: needed`, makerOfSlot, false, anchor)[0]!;
    };
    const get = (kind: string, slot = 0): any => {
      const key = `${kind} ${slot}`;
      if (!inputs.has(key)) {
        inputs.set(key, find(kind, slot));
        this.note('  with', inputs.get(key));
      }
      inputs.get(key)!.thing.pristine = false;
      return inputs.get(key)!.owner;
    };
    let route: CommandOptions | undefined;
    const chooseRoute = (): CommandOptions => {
      const queue = this.pick([false, true]) ? get('CommandQueue') : undefined;
      const gated = this.model.gates.size > 0 ? ['UserEvent', 'UserEvent'] : [];
      const after = this.pick([undefined, undefined, undefined, 'DeviceEvent', ...gated]);
      return { queue, after: after ? [get(after, 9)] : undefined };
    };
    return {
      root,
      ctx,
      get route() {
        return (route ??= chooseRoute());
      },
      has: (kind) => available.has(kind),
      get,
      program() {
        if (ctx.held.handle === shared.context) return Program.fromHandle(ctx, shared.program);
        if (allowance.builds-- > 0) return Program.build(ctx, SOURCE);
        throw new Skip();
      },
      data: () => new Uint32Array(LENGTH),
      output: () => new Uint32Array(LENGTH),
      retained(owner, index) {
        retained.set(index, [...inputs.values()].find((input) => input.owner === owner)!.thing);
        return owner;
      },
    };
  }

  dispose(holder: Holder): void {
    holder.owner.dispose();
    this.model.end(holder);
  }

  /** Lets the owners that promises have given reach the model, without a turn of the event loop. */
  async check(): Promise<void> {
    // Asking a gate for its status can settle promises too.
    for (const { owner, thing, live, lender } of this.model.holders)
      if (live && !lender && this.model.gates.has(thing)) assert.ok((owner as UserEvent).status);
    for (let turn = 0; turn < 4 && this.pending.size > 0; turn++) await Promise.resolve();
    if (this.faults.length > 0) throw this.faults[0];
    assert.deepEqual(warnings.splice(0), []);
    this.model.check();
  }

  async settlePromises(): Promise<void> {
    await eventually(() => assert.equal(this.pending.size, 0, 'A promise has not settled'));
  }
}

const verbs = {
  make(run: Run) {
    const { name, action, view } = run.pick(makers);
    run.act(name, action, view);
  },
  use(run: Run) {
    const { name, action } = run.pick(uses);
    const anchor = run.anchor();
    if (name === 'Context: cached') run.model.caching.add(anchor.thing.home!);
    run.act(name, action, false, anchor);
  },
  gate(run: Run) {
    run.act('UserEvent: create', makersOf(available.get('UserEvent')!)[0]!);
  },
  setGate(run: Run) {
    const { owner } = run.some('set', (holder) => usable(holder) && run.model.gates.has(holder.thing));
    const how = run.pick(['complete', 'complete', 'fail'] as const);
    run.note(`  ${how}`);
    (owner as UserEvent)[how]();
  },
  /** Of anything: borrowed views and disposed owners too. */
  dispose: (run: Run) => run.dispose(run.some('dispose', () => true)),
  disposeOwner: (run: Run) => run.dispose(run.some('dispose', (holder) => holder.live && !holder.lender)),
  retain: (run: Run) => void run.model.own(run.some('retain').owner.retain()),
  move(run: Run) {
    const holder = run.some('move');
    if (holder.lender) return assert.throws(() => holder.owner.move(), TypeError);
    run.model.own(holder.owner.move());
    run.model.end(holder);
  },
  borrow(run: Run) {
    const holder = run.some('borrow');
    run.model.lend(holder.owner.borrow(), holder);
  },
  property(run: Run) {
    const holder = run.some('read a property of');
    const [name, read] = run.pick(Object.entries(lendersOf(available.get(holder.thing.kind)!, holder.owner)));
    run.note(`  ${name}`);
    const view = read(holder.owner);
    holder.thing.pristine = false;
    if (view && !view.equals(root)) run.model.lend(view, holder).thing.pristine = false;
  },
  fromHandle: (run: Run) => claim(run, 'fromHandle'),
  adopt: (run: Run) => claim(run, 'adopt'),
  list(run: Run) {
    const { list, holders } = run.pick(run.lists);
    const how = run.pick(['dispose', 'retain', 'move'] as const);
    run.note(`list.${how}`);
    if (how !== 'dispose' && !holders.every(usable)) return assert.throws(() => list[how](), UseAfterDispose);
    const next = list[how]();
    if (next) run.lists.push({ list: next, holders: next.map((owner) => run.model.own(owner)) });
    if (how !== 'retain') for (const holder of holders) run.model.end(holder);
  },
  throwInsideUsing(run: Run) {
    const [first, second] = [run.some('using'), run.some('using')];
    const thrown = new Error('in flight');
    const unwind = () => {
      using _first = first.owner;
      using _copy = second.owner.retain();
      using _second = second.owner;
      throw thrown;
    };
    assert.throws(unwind, (error) => error === thrown);
    for (const holder of [first, second]) run.model.end(holder);
  },
  useAfterDispose(run: Run) {
    const { owner } = run.some('use after dispose', (holder) => !usable(holder));
    const misuse = run.pick([() => owner.retain(), () => owner.move(), () => owner.borrow(), () => owner.handle]);
    assert.deepEqual(
      layer.calls(() => assert.throws(misuse, UseAfterDispose)),
      [],
    );
  },
  yield: async (run: Run) => (run.note('yield'), setImmediate()),
  async settle(run: Run) {
    run.note('settle');
    for (const gate of run.model.gates)
      (run.model.holders.find((holder) => usable(holder) && holder.thing === gate)!.owner as UserEvent).complete();
    await run.settlePromises();
    await eventually(() => run.model.checkBytes());
  },
};

function claim(run: Run, how: 'fromHandle' | 'adopt'): void {
  const holder = run.some(how, (one) => {
    const { wrap, noun } = available.get(one.thing.kind)!;
    return usable(one) && wrap && (noun || how === 'fromHandle');
  });
  const { wrap, noun } = available.get(holder.thing.kind)!;
  const { handle } = holder.owner;
  const owner = wrap!(how, run.contextOf(holder), how === 'adopt' ? retainRaw(noun!, handle) : handle);
  assert.ok(owner.equals(holder.owner));
  run.model.own(owner);
}

/** Disposal outweighs creation a little, so that parents go before their children and contexts run empty. */
export const weights: Record<Step[0], number> = {
  make: 10,
  use: 24,
  gate: 1,
  setGate: 3,
  dispose: 6,
  disposeOwner: 26,
  retain: 3,
  move: 2,
  borrow: 1,
  property: 4,
  fromHandle: 2,
  adopt: 2,
  list: 1,
  throwInsideUsing: 3,
  useAfterDispose: 1,
  yield: 1,
  settle: 1,
};

/** The name of every verb and action, for checking that `tally` has them all. */
export const repertoire = [...Object.keys(weights), ...[...makers, ...uses].map(({ name }) => name)];

/** Throws, with the steps so far, at the first difference from the model. */
export async function runProgram(steps: readonly Step[]): Promise<void> {
  const restored = baseline();
  const run = new Run();
  const disposeAll = () => {
    for (const holder of steps.length % 2 ? run.model.holders : run.model.holders.toReversed()) run.dispose(holder);
  };
  try {
    for (const [verb, choices] of steps) {
      [run.choices, run.turn] = [choices, 0];
      try {
        await verbs[verb](run);
        count(verb);
      } catch (error) {
        tolerate(error);
      }
      await run.check();
      run.model.forgetOldest();
    }
    run.note('dispose all');
    disposeAll();
    await run.settlePromises();
    disposeAll();
    await run.check();
    await restored();
  } catch (error) {
    disposeAll();
    patience.ms = Math.min(patience.ms, 200); // Shrinking would otherwise wait in full for every leak.
    await restored().catch(disposeAll);
    throw new Error(`${(error as Error).stack}\nafter:\n${run.trace.slice(-40).join('\n')}`, { cause: error });
  }
}

// Gives every public function arguments of the wrong kind, under the layer, and prints what was not refused cleanly.
import assert from 'node:assert/strict';
import * as api from 'cl4ts';
import { CLError, Context, liveResources, Owner, Program } from 'cl4ts';
import { Fixture } from '../safety/fixture.js';
import { available, baseline, leaveStage, ownersIn, root, shared } from '../safety/stage.js';
import type { Action } from '../safety/supplier.js';
import { layer } from '../support/layer-control.js';

const spent = Context.create({ device: root });
spent.dispose();
const WRONG: unknown[] = [Symbol('wrong'), () => {}, spent, { noSuchOption: 1 }];
/** Functions that take any value, and an internal one. */
const TAKES_ANYTHING = new Set(['cached', 'evict', 'equals', 'rewrap']);

/** The call to spoil: the outermost public one that is given arguments, at `turn`. */
const plot = { turn: -1, position: 0, wrong: undefined as unknown, depth: 0 };
let spoiled: { name: string; outcome: Promise<unknown>; calls: string[] } | undefined;

/** Makes a function first try itself with one argument replaced, when its turn comes. */
function intercept(holder: any, name: string): void {
  const original = Object.getOwnPropertyDescriptor(holder, name)?.value;
  if (typeof original !== 'function' || name === 'constructor' || TAKES_ANYTHING.has(name)) return;
  holder[name] = function (this: unknown, ...args: unknown[]) {
    const outermost = plot.depth++ === 0;
    try {
      if (outermost && plot.position < args.length && plot.turn-- === 0) {
        const start = layer.callCount();
        const outcome = (async () => original.apply(this, args.with(plot.position, plot.wrong)))();
        spoiled = { name, outcome, calls: layer.callsSince(start) };
        outcome.catch(() => {});
      }
      return original.apply(this, args);
    } finally {
      plot.depth--;
    }
  };
}

const newFixture = () =>
  new Fixture(root, Context.fromHandle(shared.context), (ctx) => Program.fromHandle(ctx, shared.program));

const holders = new Set<object>();
for (const Class of Object.values(api) as any[]) {
  if (!(Class.prototype instanceof Owner)) continue;
  holders.add(Class);
  for (let one = Class.prototype; one !== Owner.prototype; one = Object.getPrototypeOf(one)) holders.add(one);
}
for (const holder of holders) for (const name of Object.getOwnPropertyNames(holder)) intercept(holder, name);

const problems = new Set<string>();
let trials = 0;

/** Says whether the action made a call with an argument at `position`. */
async function trial(title: string, action: Action, position: number): Promise<boolean> {
  using s = newFixture();
  const perform = async () => {
    for (const owner of ownersIn(await action(s))) if (![...s.objects.values()].includes(owner)) owner.dispose();
  };
  await perform(); // Makes what the action needs, so that the call which is spoiled is its own.
  for (const wrong of WRONG) {
    spoiled = undefined as typeof spoiled;
    Object.assign(plot, { turn: 0, position, wrong });
    await perform().finally(() => (plot.turn = -1));
    if (!spoiled) return false;
    const { name, outcome, calls } = spoiled;
    const error = await outcome.then(
      (value) => ownersIn(value).forEach((owner) => owner.dispose()),
      (thrown) => thrown,
    );
    const clear = [CLError, TypeError, ReferenceError].some((Class) => error instanceof Class);
    const raw = /Cannot (read|convert|destructure|use)|is not (a function|iterable)|The driver reported/.test(error);
    const sent = calls.filter((call) => /^cl(Create|Enqueue|Set|Build)/.test(call));
    if (!clear || raw || sent.length > 0)
      problems.add(`${title}: ${name} with ${String(wrong)} at ${position}: ${error} ${sent.join()}`);
    trials++;
  }
  return true;
}

const owners = liveResources().length;
for (const [kind, entry] of available) {
  for (const [member, action] of Object.entries({ ...entry.make, ...entry.views, ...entry.use })) {
    // A gate can be set only once, and neither way takes an argument.
    if (kind === 'UserEvent' && member !== 'create') continue;
    const restored = baseline();
    for (let position = 0; await trial(`${kind}: ${member}`, action, position); position++);
    assert.equal(liveResources().length, owners);
    await restored();
  }
}

console.log(JSON.stringify({ problems: [...problems], trials, end: await leaveStage() }));

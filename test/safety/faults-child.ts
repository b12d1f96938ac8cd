// Fails the Nth OpenCL call of every action, for every N, and prints what went wrong. Its argument selects by name.
import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { CLError, type CommandQueue, Context, liveResources, type Owner, Program, type UserEvent } from 'cl4ts';
import { CL, cl } from 'cl4ts/raw';
import { layer } from '../support/layer-control.js';
import { Fixture } from './fixture.js';
import { available, baseline, leaveStage, ownersIn, patience, releaseRaw, retainRaw } from './stage.js';
import { root, shared, warnings } from './stage.js';
import { type Action, type Kind, lendersOf, type Supplier } from './supplier.js';

const routes = {
  plain: () => ({}),
  'on another queue': (s: Supplier) => ({ queue: s.get('CommandQueue'), after: [s.get('DeviceEvent', 9)] }),
  'behind a gate': (s: Supplier) => ({ after: [s.get('UserEvent', 9)] }),
};
type RouteName = keyof typeof routes;

/** The Nth call from now fails, not counting those made while it is paused. */
class Fault {
  call: string | undefined;
  private left: number;
  private start = 0;

  constructor(n: number) {
    this.left = n;
  }

  resume(): void {
    this.start = layer.callCount();
    if (this.left > 0) layer.failNth(this.left, CL.OUT_OF_RESOURCES);
  }

  pause(): void {
    this.call ??= layer.stopFailing();
    this.left -= layer.callCount() - this.start;
  }

  during<T>(action: () => T): T {
    this.resume();
    try {
      return action();
    } finally {
      this.pause();
    }
  }
}

const queuesOf = (s: Fixture) => [s.ctx.queue, s.route.queue].filter(Boolean) as CommandQueue[];
const gateOf = (s: Fixture) => s.objects.get('UserEvent 9') as UserEvent | undefined;

function openGate(s: Fixture): void {
  const gate = gateOf(s);
  if (gate && gate.status !== 'complete') gate.complete();
}

function finishDespite(queue: CommandQueue, known: unknown): void {
  try {
    queue.finish();
  } catch (error) {
    if (error !== known) throw error;
  }
}

/** What the host can see of an object or a value. */
function contentsOf(value: any): unknown {
  if (value?.kind === 'Mapping') return value.data.slice();
  if (value?.kind === 'MirroredBuffer')
    return [value.hasHost && value.host.slice(), value.hasDevice && value.device.read()];
  if (value?.kind === 'Program') return value.kernelNames;
  if (typeof value?.read === 'function') return value.read();
  if (value?.kind === 'DeviceEvent') return value.wait();
  if (value?.kind === 'UserEvent') return ['complete', 'failed'].includes(value.status) && value.status;
  return ownersIn(value).length > 0 ? ownersIn(value).map(String) : value;
}

/** Runs the action to its end and disposes what it gave. Returns all that it could have changed. */
async function attempt(action: Action, s: Fixture, fault: Fault): Promise<unknown> {
  let result: unknown;
  let owned: Owner[] = [];
  const take = (value: unknown) => {
    result = value;
    owned = ownersIn(value).filter((owner) => ![...s.objects.values()].includes(owner));
  };
  let settled: Promise<void> | undefined;
  let seen: unknown;
  try {
    result = fault.during(() => action(s));
    if (result instanceof Promise) (settled = result.then(take)).catch(() => {});
    else take(result);
    fault.during(() => openGate(s));
    // The driver finishes unseen, so that the number of polls, and with it the meaning of N, does not vary.
    for (const queue of queuesOf(s)) cl.clFinish(queue.held.handle);
    fault.resume();
    await settled?.finally(() => fault.pause());
    if (!settled) fault.pause();
    for (const queue of queuesOf(s)) fault.during(() => queue.finish());
    seen = contentsOf(result);
  } catch (error) {
    openGate(s);
    await settled?.catch(() => {});
    throw error;
  } finally {
    for (const owner of owned) fault.during(() => owner.dispose());
  }
  const objects = [...s.objects].filter(([key]) => !s.objects.has('Mapping 0') || key === 'Mapping 0');
  return [seen, s.outputs, objects.map(([, owner]) => contentsOf(owner))];
}

const newFixture = () =>
  new Fixture(root, Context.fromHandle(shared.context), (ctx) => Program.fromHandle(ctx, shared.program));

/** A fixture that already has the objects named by `keys`. */
function fixtureWith(keys: readonly string[], route: RouteName): Fixture {
  const s = newFixture();
  for (const key of keys) s.get(key.split(' ')[0]!, Number(key.split(' ')[1]));
  s.route = routes[route](s) as Fixture['route'];
  return s;
}

const problems: string[] = [];
const failedCalls = new Set<string>();
let trials = 0;

function checkError(error: unknown, call: string | undefined): void {
  // clSVMAlloc has no code to give.
  const code = call === 'clSVMAlloc' ? CL.MEM_OBJECT_ALLOCATION_FAILURE : CL.OUT_OF_RESOURCES;
  if (!call || call.startsWith('clRelease') || !(error instanceof CLError) || error.code !== code) throw error;
  assert.equal(error.constructor, CLError.fromCode(code, call).constructor);
  assert.equal(error.call, call);
}

/** Runs `trial` with N = 1, 2, ... until it makes fewer calls than that. */
async function sweep(name: string, trial: (fault: Fault) => Promise<void>): Promise<void> {
  for (let n = 1; ; n++) {
    assert.ok(n < 200, `${name} makes no end of calls`);
    if (process.argv[3]) console.error(name, n);
    const [fault, restored, owners] = [new Fault(n), baseline(), liveResources().length];
    warnings.length = 0;
    try {
      await trial(fault);
      if (fault.call?.startsWith('clRelease')) assert.match(warnings.join(), new RegExp(fault.call), 'no warning');
      assert.equal(liveResources().length, owners, 'an owner was left');
      await restored();
    } catch (error) {
      problems.push(
        `${name}, failing call ${n} (${fault.call}): ${inspect(error).replaceAll(/\s+/g, ' ').slice(0, 900)}`,
      );
      if (process.argv[3]) console.error(problems.at(-1));
      patience.ms = 300;
      await restored().catch(() => {});
    }
    if (!fault.call) return;
    failedCalls.add(fault.call);
    trials++;
  }
}

/** Either the failure comes out as its error and a second try works, or the action does just what it always does. */
async function sweepAction(name: string, action: Action, route: RouteName): Promise<void> {
  const restored = baseline();
  let [keys, routed, cannot]: [string[], boolean, boolean] = [[], false, false];
  {
    using probe = newFixture();
    Object.defineProperty(probe, 'route', { get: () => ((routed = true), {}) });
    const result = action(probe);
    keys = [...probe.objects.keys()];
    cannot = result === false || (route !== 'plain' && !routed);
    for (const owner of ownersIn(await result)) owner.dispose();
  }
  let expected: unknown;
  if (!cannot) {
    using s = fixtureWith(keys, route);
    expected = await attempt(action, s, new Fault(0)).catch((error) => {
      cannot = String(error).includes('would wait for ever');
      if (!cannot) throw error;
    });
  }
  await restored();
  if (cannot) return;
  await sweep(`${name}, ${route}`, async (fault) => {
    using s = fixtureWith(keys, route);
    const outcome = await attempt(action, s, fault).catch((thrown) => {
      // A command is refused if one that it waits for has failed.
      const error = thrown.cause ?? thrown;
      // A pooled buffer is zeroed by a queued command, whose failure shows when the buffer is used.
      if (!String(error).includes('could not be zeroed')) checkError(error, fault.call);
      // A queue reports a failed command too, once.
      for (const queue of queuesOf(s)) finishDespite(queue, error);
      // An event keeps its outcome: one that was set stays set, and one whose wait failed stays failed.
      if ([...s.objects.values()].some((owner: any) => owner.error === error)) return expected;
      const spent = s.objects.has('UserEvent 0') && fault.call !== 'clSetUserEventStatus' && /complete|fail/.test(name);
      return attempt(spent ? () => {} : action, s, new Fault(0));
    });
    assert.deepEqual(outcome, expected);
  });
}

/** Whatever fails while everything is disposed, with work in flight, the error that is unwinding comes out. */
async function sweepUnwinding(name: string, action: Action, route: RouteName): Promise<void> {
  await sweep(`${name}, ${route}, unwinding`, async (fault) => {
    const thrown = new Error('in flight');
    const unwind = () => {
      using s = fixtureWith([], route);
      using _result = ownersIn(action(s))[0];
      fault.resume();
      throw thrown;
    };
    assert.throws(unwind, (error) => error === thrown);
    fault.pause();
  });
}

/** The members that every owner has. */
function commonActions(kind: string, entry: Kind): Record<string, Action> {
  const { wrap, noun } = entry;
  const adopt = (s: Supplier) => {
    const { handle } = s.get(kind);
    if (noun && (cl as any)[`clRetain${noun}`](handle) !== 0) throw CLError.fromCode(-5, `clRetain${noun}`);
    try {
      return wrap!('adopt', s.ctx, handle);
    } catch (error) {
      releaseRaw(noun!, handle);
      throw error;
    }
  };
  return {
    retain: (s) => s.get(kind).retain(),
    referenceCount: (s) => s.get(kind).referenceCount > 0,
    toJSON: (s) => void s.get(kind).toJSON(),
    properties: (s) => Object.values(lendersOf(entry, s.get(kind))).map((read) => String(read(s.get(kind)))),
    ...(wrap && { fromHandle: (s) => wrap('fromHandle', s.ctx, s.get(kind).handle) }),
    ...(wrap && noun && { adopt }),
  };
}

/** Wrapping a handle that the library has never seen, or no longer knows. If that throws, it stays the caller's. */
async function sweepForeign(kind: string, { wrap, noun }: Kind): Promise<void> {
  for (const claim of ['fromHandle', 'adopt'] as const) {
    await sweep(`${kind}: ${claim} of a foreign handle`, async (fault) => {
      using s = newFixture();
      const handle = retainRaw(noun!, s.get(kind).handle);
      s.objects.get(`${kind} 0`)!.dispose();
      s.ctx.queue.finish();
      let ours = true;
      try {
        using owner = fault.during(() => wrap!(claim, s.ctx, handle));
        ours = claim === 'fromHandle';
        assert.equal(owner.handle, handle);
      } catch (error) {
        checkError(error, fault.call);
      }
      if (ours) releaseRaw(noun!, handle);
    });
  }
}

const selected = new RegExp(process.argv[2] ?? '');
const guarded = (name: string, run: () => Promise<void>) =>
  selected.test(name) && run().catch((error) => problems.push(`${name}, with no fault: ${inspect(error)}`));

for (const [kind, entry] of available) {
  const actions = { ...entry.make, ...entry.views, ...entry.use, ...commonActions(kind, entry) };
  for (const [member, action] of Object.entries(actions)) {
    const name = `${kind}: ${member}`;
    for (const route of Object.keys(routes) as RouteName[]) await guarded(name, () => sweepAction(name, action, route));
  }
  for (const [member, action] of Object.entries(entry.compile ?? {}))
    await guarded(`compiling: ${member}`, () => sweepAction(`${kind}: ${member}`, action, 'plain'));
  if (entry.wrap && entry.noun) await guarded(`${kind}: foreign`, () => sweepForeign(kind, entry));

  const name = `${kind}: disposal`;
  await guarded(name, () => sweepUnwinding(name, (s) => s.get(kind), 'plain'));
  const inFlight = Object.entries(entry.use ?? {}).filter(([member]) =>
    /^(enqueue$|enqueueRead$|as an|take|enqueueDown)/.test(member),
  );
  for (const [member, action] of inFlight) {
    for (const route of ['on another queue', 'behind a gate'] as const)
      await guarded(name, () => sweepUnwinding(`${kind}: ${member}`, action, route));
  }
}

console.log(JSON.stringify({ problems, trials, failedCalls: [...failedCalls].sort(), end: await leaveStage() }));

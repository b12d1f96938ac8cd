// Making a program is written once, as a generator that yields its slow calls. It can then run with or without blocking.
import { setImmediate } from 'node:timers';
import { liveSignal, onAbort, type WaitOptions } from '../execution/abort.js';
import type { ContextState } from '../execution/context-state.js';
import { callAsync, cl } from '../raw/commands.js';
import type { NativeFunction } from '../raw/types.js';
import type { CoreCommands } from '../raw/generated/core.js';
import type { ProgramState } from './program-state.js';

type SlowName = 'clBuildProgram' | 'clCompileProgram' | 'clLinkProgram';
type SlowCall = { [Name in SlowName]: [Name, ...Parameters<CoreCommands[Name]>] }[SlowName];

/** Work that yields each call into the compiler, and is given back its result. */
export type Steps<T = ProgramState> = Generator<SlowCall, T, unknown>;

const callHere = ([name, ...args]: SlowCall): unknown => (cl[name] as NativeFunction)(...args);

/** Runs the steps on this thread. */
export function runSteps<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next(callHere(step.value));
  return step.value;
}

/** Compilers share libuv's four threads with `fs` and `dns`, so they may take only this many. */
const MOST_AT_ONCE = 2;
const waiting = new Set<() => void>();
let running = 0;

async function callInTurn(context: ContextState, call: SlowCall, signal: AbortSignal | undefined): Promise<unknown> {
  if (running < MOST_AT_ONCE) running++;
  else await new Promise<void>((resolve) => waiting.add(resolve));
  context.compiling++;
  try {
    const threadSafe = context.devices.every(({ traits }) => traits.compilesOnAnyThread);
    // The event loop still gets a turn between the calls.
    if (!threadSafe) await new Promise((resolve) => setImmediate(resolve));
    signal?.throwIfAborted();
    if (!threadSafe) return callHere(call);
    const [name, ...args] = call;
    return await callAsync(name, ...(args as Parameters<CoreCommands[SlowName]>));
  } finally {
    context.compiling--;
    const [next] = waiting;
    if (next && waiting.delete(next)) next();
    else running--;
  }
}

async function drive(context: ContextState, steps: Steps, signal: AbortSignal | undefined): Promise<ProgramState> {
  context.pin();
  try {
    let step = steps.next();
    while (!step.done) {
      step = await callInTurn(context, step.value, signal).then(
        (result) => steps.next(result),
        (error: unknown) => steps.throw(error),
      );
    }
    return step.value;
  } finally {
    context.unpin();
  }
}

/** Runs the steps with the compiler on another thread. After an abort, a program that still comes of them is released. */
export function runStepsAsync(context: ContextState, steps: Steps, options: WaitOptions): Promise<ProgramState> {
  const signal = liveSignal(options.signal);
  const built = drive(context, steps, signal);
  if (!signal) return built;
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal.reason));
    built.then((program) => (signal.aborted ? program.release() : resolve(program)), reject).finally(stopListening);
  });
}

import { InvalidValue } from '../errors/generated/codes.js';
import { checkOptions, wrongKind } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import { contextOf } from '../execution/context-member.js';
import type { Context } from '../execution/context.js';
import { type ChromeTrace, chromeTrace } from './chrome.js';
import { Recorder, type TracedCommand } from './recorder.js';
import { summarize } from './summary.js';

export type { ChromeTrace, TracedCommand };

/** The options of `Trace.start`. */
export interface TraceOptions {
  /** How many commands to keep, at most 1,000,000; older ones are dropped. The default is 100,000. */
  readonly limit?: number;
}

const DEFAULT_LIMIT = 100_000;
/** The JSON of many more would not fit in a string. */
const HIGHEST_LIMIT = 1_000_000;

/**
 * A timeline of a context's commands. Whatever reports on it first waits for the recorded commands, except those behind
 * an unset `UserEvent`. It can still be read after it is disposed.
 */
export class Trace implements Disposable {
  readonly #recorder: Recorder;

  private constructor(recorder: Recorder) {
    this.#recorder = recorder;
  }

  /** Starts recording on every queue of `ctx`. You own the trace: disposing it stops the recording. */
  static start(ctx: Context, options: TraceOptions = {}): Trace {
    const call = 'Trace.start';
    const context = contextOf(ctx);
    checkOptions(options, ['limit'], call);
    const limit = options.limit === undefined ? DEFAULT_LIMIT : whole(options.limit, 'limit', call, InvalidValue, 1);
    if (limit > HIGHEST_LIMIT) throw new InvalidValue(`limit is ${limit}, above the most, ${HIGHEST_LIMIT}.`, call);
    return new Trace(new Recorder(context, limit));
  }

  /** How many of the oldest commands were dropped at the limit. */
  get dropped(): number {
    return Math.max(0, this.#recorder.count - this.#recorder.limit);
  }

  /** The commands, oldest first, as plain data. */
  commands(): TracedCommand[] {
    return this.#recorder.commands();
  }

  /** A table of counts, times and sizes, with a row for each kind of command on each queue. */
  summary(): string {
    return summarize(this.commands(), this.dropped);
  }

  /** Writes the summary to the console. */
  print(): void {
    console.log(this.summary());
  }

  /** The timeline in Chrome's Trace Event Format. */
  toJSON(): ChromeTrace {
    return chromeTrace(this.commands(), this.dropped);
  }

  /** Writes the timeline to a JSON file, for Perfetto or `chrome://tracing`. */
  save(path: string | URL): void {
    if (typeof path !== 'string' && !(path instanceof URL)) throw wrongKind('path', 'a string or a URL', path);
    process.getBuiltinModule('node:fs').writeFileSync(path, JSON.stringify(this));
  }

  /** Stops recording. Never waits or throws, and does nothing a second time. */
  dispose(): void {
    this.#recorder.stop();
  }

  /** The same as `dispose`, for `using`. */
  [Symbol.dispose](): void {
    this.dispose();
  }
}

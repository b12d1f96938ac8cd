import { check } from '../errors/check.js';
import { cl, type CommandName } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { addressOf, sizeArray } from '../raw/pointers.js';
import type { NativeFunction, Pointer } from '../raw/types.js';

/** Met by at least this OpenCL version, or by this extension. */
export interface Requirement {
  /** As in C's `CL_TARGET_OPENCL_VERSION`: 120, 200, 210, 300, 310. */
  readonly version?: number;
  readonly extension?: string;
}

/** An OpenCL object that can be asked about itself. */
export interface Queryable {
  readonly handle: bigint;
  /** The answers that cannot change, kept by `query`. */
  answers: Map<object, unknown> | undefined;
  meets(need: Requirement): boolean;
  /** Throws `Unsupported`, naming `what`, unless the requirement is met. */
  require(need: Requirement, what: string): void;
}

/** How an answer is read from the driver's bytes. */
export interface Format<T> {
  /** The answer's size, if it is fixed. `decode` is then given scratch memory, which it must not keep. */
  readonly byteLength?: number;
  /** @internal Returns a value that cannot be changed, unless the query is marked `varies`. */
  readonly decode: (bytes: Buffer) => T;
}

/** What sets a query apart from one that every driver answers, and always alike. */
export interface Traits<T> {
  readonly need?: Requirement;
  /** The answer is never cached. */
  readonly varies?: true;
  /** The owning class presents this itself, so `defineQueries` leaves it out. */
  readonly byHand?: true;
  /** The answer is `undefined`, not an error, where `need` is not met. */
  readonly optional?: true;
  /** Stands in for `askDriver`, where the answer depends on another. */
  readonly read?: (handle: bigint, q: Query<T>) => T;
}

/** One `clGet*Info` query. */
export interface Query<T> extends Omit<Traits<T>, 'read'> {
  readonly call: CommandName;
  /** The C name, without `CL_`. */
  readonly name: string;
  readonly param: number;
  readonly format: Format<T>;
  read?(handle: bigint, q: Query<T>): T;
}

/** Makes the function that describes the queries of one command. */
export function queriesOf(
  call: CommandName,
): <T>(name: keyof typeof CL, format: Format<T>, traits?: Traits<T>) => Query<T> {
  // One shape for all, so that reading a query's fields stays fast.
  return (name, format, { need, varies, byHand, optional, read } = {}) => ({
    call,
    name,
    param: CL[name] as number,
    format,
    need,
    varies,
    byHand,
    optional,
    read,
  });
}

/** Holds any fixed-size answer. */
const scratch = Buffer.from(new ArrayBuffer(32));
const scratchWords = new Uint32Array(scratch.buffer);
const scratchAddress = addressOf(scratch);
const answerSize = sizeArray(1);

function getInfo(
  handle: bigint,
  q: Query<unknown>,
  input: bigint | number | undefined,
  size: number,
  value: Pointer,
  sizeOut: Pointer,
): void {
  const command = cl[q.call] as NativeFunction;
  const code = (
    input === undefined
      ? command(handle, q.param, size, value, sizeOut)
      : command(handle, input, q.param, size, value, sizeOut)
  ) as number;
  if (code !== CL.SUCCESS) check(code, q.call, `the query CL_${q.name}`);
}

/** Puts exactly this query to the driver. */
export function askDriver<T>(handle: bigint, q: Query<T>, input?: bigint | number): T {
  const { byteLength, decode } = q.format;
  if (byteLength !== undefined) {
    // A driver that answers with too narrow an integer must not show the last answer's high half.
    scratchWords[0] = scratchWords[1] = 0;
    getInfo(handle, q, input, byteLength, scratchAddress, 0n);
    return decode(scratch);
  }
  // Drivers leave the size unwritten when there is nothing to return.
  new Uint8Array(answerSize.buffer).fill(0);
  getInfo(handle, q, input, 0, 0n, answerSize);
  const bytes = Buffer.alloc(Number(answerSize[0]));
  if (bytes.length > 0) getInfo(handle, q, input, bytes.length, bytes, 0n);
  return decode(bytes);
}

/** Answers a query about a bare handle, without gating or caching. */
export function ask<T>(handle: bigint, q: Query<T>, input?: bigint | number): T {
  return q.read === undefined ? askDriver(handle, q, input) : q.read(handle, q);
}

/**
 * Answers a query, from the cache if it cannot change. One that the driver lacks throws before any call.
 * `input` is the device of a build or work-group query, or the index of an argument query.
 */
export function query<T>(target: Queryable, q: Query<T>, input?: bigint | number): T {
  const cached = input === undefined && !q.varies;
  if (cached) {
    const known = target.answers?.get(q);
    if (known !== undefined || target.answers?.has(q)) return known as T;
  }
  if (q.need !== undefined && !target.meets(q.need)) {
    if (q.optional) return undefined as T;
    target.require(q.need, `The query CL_${q.name}`);
  }
  const answer = ask(target.handle, q, input);
  if (cached) (target.answers ??= new Map()).set(q, answer);
  return answer;
}

/** Gives a class a getter for each member of the table's `*Info` interface. Members it has already stay. Its `resource` is what they ask. */
export function defineQueries(prototype: object, table: Readonly<Record<string, Query<unknown>>>): void {
  for (const key in table) {
    const q = table[key]!;
    if (q.byHand || Object.hasOwn(prototype, key)) continue;
    Object.defineProperty(prototype, key, {
      configurable: true,
      get(this: { resource: Queryable }): unknown {
        return query(this.resource, q);
      },
    });
  }
}

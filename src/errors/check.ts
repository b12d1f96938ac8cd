import { adviceFor, CLError } from './cl-error.js';
import './generated/codes.js';

/** Whatever a message is about. It is turned into text only when there is something to report. */
export type Subject = { toString(): string };

/** The error for a code that the driver returned. */
export function driverError(code: number, call: string, subject?: Subject): CLError {
  const about = subject === undefined ? '' : ` for ${subject.toString()}`;
  return CLError.fromCode(code, call, `The driver reported an error${about}. ${adviceFor(code)}`);
}

/** Throws the error for `code`, unless it is `CL_SUCCESS`. */
export function check(code: number, call: string, subject?: Subject): void {
  if (code !== 0) throw driverError(code, call, subject);
}

/** The `errcode_ret` of every synchronous call; read it before the next one. */
export const status: Int32Array = new Int32Array(1);

/** The handle that a call returned, after checking the code that it left in `status`. */
export function created(handle: bigint | null, call: string, subject?: Subject): bigint {
  check(status[0]!, call, subject);
  if (!handle) throw CLError.fromCode(-6, call, 'The driver reported success but returned nothing.');
  return handle;
}

/** Reports a failure during clean-up. Throwing it would hide the error that may be unwinding the stack. */
export function warnOfFailedCleanup(error: unknown): void {
  process.emitWarning(`Clean-up failed: ${String(error)}`, { type: 'Cl4tsWarning', code: 'CL4TS_CLEANUP' });
}

/** As `check`, during clean-up: it warns, and never throws. */
export function checkCleanup(code: number, call: string, subject?: Subject): void {
  if (code !== 0) warnOfFailedCleanup(driverError(code, call, subject));
}

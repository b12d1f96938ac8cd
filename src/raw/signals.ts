import { libc } from './libc.js';

const SIGFPE = 8;
const LOCK_EX = 2;
/** Every standard signal but SIGFPE: CPU drivers need their handler for a kernel that divides by zero. */
const SIGNALS = Array.from({ length: 31 }, (_, index) => index + 1).filter((signal) => signal !== SIGFPE);

/** A `struct sigaction`, which is smaller than this on every system. */
function currentAction(signal: number): BigUint64Array {
  const action = new BigUint64Array(32);
  libc.sigaction(signal, null, action);
  return action;
}

/** Where a `struct sigaction` keeps its handler: first, except on Android. */
const HANDLER = process.platform === 'android' ? 1 : 0;

/** Runs `call` while no other thread of this process does. Node closes the lock if a Worker is terminated with it. */
function exclusively<T>(call: () => T): T {
  const fs = process.getBuiltinModule('node:fs');
  if (!fs.existsSync('/proc/self')) return call();
  const lock = fs.openSync('/proc/self', 'r');
  try {
    libc.flock(lock, LOCK_EX);
    return call();
  } finally {
    fs.closeSync(lock);
  }
}

/**
 * Runs a call in which a driver may initialise itself, then puts back the signal handlers it replaced: Node needs its
 * own for WebAssembly traps and `process.on('SIGINT')`. Workers take turns, so none saves a driver's handlers as
 * Node's, or finds a driver half initialised.
 */
export function keepingSignalHandlers<T>(call: () => T): T {
  if (process.platform === 'win32') return call();
  return exclusively(() => {
    const saved = SIGNALS.map(currentAction);
    try {
      return call();
    } finally {
      for (const [index, signal] of SIGNALS.entries()) {
        if (currentAction(signal)[HANDLER] !== saved[index]![HANDLER]) libc.sigaction(signal, saved[index]!, null);
      }
    }
  });
}

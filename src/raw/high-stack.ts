// A thread that waits in Intel's CPU runtime helps with the work, but only while its stack pointer is above the middle
// of its own stack. koffi's stacks lie lower, which costs a core. So such a wait is first made on a stack that lies higher.
import { koffi } from './koffi.js';
import { libc, symbol } from './libc.js';
import { exported } from './loader.js';
import { addressOf } from './pointers.js';
import { inWorker } from './thread.js';

/** Kernels run on it. It is as large as koffi's, with a guard below. */
const STACK_BYTES = 16 * 1024 * 1024;
const GUARD_BYTES = 64 * 1024;
const TOP_OF_MEMORY = 2n ** 47n - 4096n;
/** Each Worker needs a place of its own. */
const PLACES = 64;
const [PROT_NONE, PROT_READ_WRITE] = [0, 3];
const MAP_PRIVATE_ANONYMOUS = 0x22;
/** Room for a `ucontext_t`, and where in it `uc_link` and the address and size of `uc_stack` are, in words. */
const CONTEXT_BYTES = 2048;
const [LINK, STACK_ADDRESS, STACK_SIZE] = [1, 2, 4];

/** Maps a stack between the main thread's and the top of memory. Without address randomisation there is no room. */
function mapStack(mainStack: bigint): bigint | undefined {
  const bytes = GUARD_BYTES + STACK_BYTES;
  for (let place = 1; place <= PLACES; place++) {
    const wanted = TOP_OF_MEMORY - BigInt(place * bytes);
    if (wanted < mainStack) break;
    const address = libc.mmap(wanted, bytes, PROT_NONE, MAP_PRIVATE_ANONYMOUS, -1, 0);
    const start = wanted + BigInt(GUARD_BYTES);
    if (address === wanted && libc.mprotect(start, STACK_BYTES, PROT_READ_WRITE) === 0) return start;
    libc.munmap(address, bytes);
  }
  return undefined;
}

type Runner = (event: bigint) => void;

/** Null if there is no high stack to be had. */
let runner: Runner | null | undefined;

function createRunner(): Runner | null {
  // The layouts above are those of glibc on x86-64, which alone has this symbol there.
  const stackEnd = process.platform === 'linux' && process.arch === 'x64' ? symbol('__libc_stack_end') : undefined;
  const stack = stackEnd && mapStack(koffi.decode(stackEnd, 'void *') as bigint);
  if (!stack) return null;
  if (inWorker()) {
    process.once('exit', () => {
      runner = null;
      libc.munmap(stack - BigInt(GUARD_BYTES), GUARD_BYTES + STACK_BYTES);
    });
  }
  const [callee, caller] = [new BigUint64Array(CONTEXT_BYTES / 8), new BigUint64Array(CONTEXT_BYTES / 8)];
  libc.getcontext(callee);
  [callee[LINK], callee[STACK_ADDRESS], callee[STACK_SIZE]] = [addressOf(caller), stack, BigInt(STACK_BYTES)];
  const [wait, list] = [exported('clWaitForEvents'), new BigUint64Array(1)];
  return (event) => {
    list[0] = event;
    libc.makecontext(callee, wait, 2, 1, list);
    libc.swapcontext(caller, callee);
  };
}

/** Calls `clWaitForEvents` on the high stack, if there is one. Its code is lost, so make the ordinary call afterwards. */
export function waitOnHighStack(event: bigint): void {
  const run = runner === undefined ? createRunner() : runner;
  // A callback may wait too, while the stack is in use.
  runner = null;
  try {
    run?.(event);
  } finally {
    runner = run;
  }
}

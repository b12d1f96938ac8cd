// Finds the longest Collatz chain that starts at or below a limit, on every device at once: main.ts [limit] [seconds]
// A faster device comes back sooner for its next piece, so the work balances itself.
import { Context, Device, DeviceBuffer, Program } from 'cl4ts';

const SOURCE = `
  kernel void collatz(global uint* steps, uint first) {
    uint count = 0;
    for (ulong n = first + get_global_id(0); n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
  }`;

const limit = Number(process.argv[2] ?? 10_000_000);
/** How long a device may take to answer. One on another machine may never do so. */
const patienceMs = 1000 * Number(process.argv[3] ?? 60);
if (!Number.isInteger(limit) || limit < 1 || limit >= 2 ** 32)
  throw new RangeError('The limit must be a whole number, from 1 and below 2^32.');

// With no device at all, select() throws the reason.
const devices = Device.all().length > 0 ? Device.all() : [Device.select()];
const pieceSize = Math.min(2 ** 18, Math.ceil(limit / devices.length));
const longest = { start: 1, steps: 0 };
let totalSteps = 0;
let next = 1;

/** The first number of a piece that no device has yet. */
function takePiece(): number {
  next += pieceSize;
  return next - pieceSize;
}

function record(first: number, lengths: Uint32Array): void {
  lengths.forEach((steps, i) => {
    totalSteps += steps;
    const start = first + i;
    if (steps > longest.steps || (steps === longest.steps && start < longest.start))
      Object.assign(longest, { start, steps });
  });
}

/** Works until no piece is left, and returns how many numbers it did. */
async function work(device: Device, name: string): Promise<number> {
  let first = takePiece();
  // A context for each device, because one cannot span platforms or machines.
  using ctx = Context.create({ device });
  using program = await Program.buildAsync(ctx, SOURCE, { signal: AbortSignal.timeout(patienceMs) });
  using collatz = program.kernel('collatz');
  using steps = DeviceBuffer.create(ctx, 'uint', pieceSize, { uninitialized: true });

  let done = 0;
  for (; first <= limit; first = takePiece()) {
    const length = Math.min(pieceSize, limit + 1 - first);
    collatz.run(length, steps, first);
    record(first, await steps.readAsync({ length, signal: AbortSignal.timeout(patienceMs) }));
    if (done === 0) console.log(`${name} is at work`);
    done += length;
  }
  return done;
}

await Promise.all(
  devices.map(async (device, index) => {
    const name = `Device ${index} (${device.displayName})`;
    try {
      console.log(`${name} did ${await work(device, name)} numbers`);
    } catch (error) {
      // A piece is missing, so there is no answer. The other devices stop after the piece that they have.
      console.error(`${name} failed: ${(error as Error).message}`);
      next = Infinity;
      process.exitCode = 1;
    }
  }),
);
if (!process.exitCode)
  console.log(`The longest chain starts at ${longest.start} and has ${longest.steps} steps; all have ${totalSteps}.`);

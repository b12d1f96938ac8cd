// Heat spreads into a plate from its left edge and a hot disc: main.ts [steps]. Ctrl-C draws it as far as it got.
import { Context } from 'cl4ts';
import { HeatSolver } from './solver.js';

const [WIDTH, HEIGHT] = [256, 128];
const SHADES = ' .:-=+*#%@';

const steps = Number(process.argv[2] ?? 2000);
if (!Number.isInteger(steps) || steps < 0) throw new RangeError('The steps must be a whole number.');

/** One character for each 4 by 8 cells. */
function draw(field: Float32Array): void {
  for (let y = 4; y < HEIGHT; y += 8) {
    const row = field.subarray(y * WIDTH, (y + 1) * WIDTH).filter((_, x) => x % 4 === 0);
    console.log(`|${Array.from(row, (heat) => SHADES[Math.round(heat * (SHADES.length - 1))]).join('')}|`);
  }
}

using ctx = Context.create();
using solver = new HeatSolver(ctx, {
  width: WIDTH,
  height: HEIGHT,
  rate: 0.2,
  temperature: (x, y) => Number(x === 0 || Math.hypot(x - 170, y - 64) < 45),
});

const interruption = new AbortController();
process.once('SIGINT', () => interruption.abort());
try {
  await solver.advance(steps, {
    signal: interruption.signal,
    onProgress: (done) => process.stderr.write(`\rStep ${done} of ${steps}`),
  });
} catch (error) {
  if (error !== interruption.signal.reason) throw error;
}
process.stderr.write('\n');
console.log(`After ${solver.steps} steps on ${ctx.device.displayName}:`);
draw(await solver.field.readAsync());

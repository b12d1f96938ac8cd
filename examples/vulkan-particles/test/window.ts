// Drives the real program in a window, and checks what each control does to its title and to the screen.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { HOME, type Size, type View } from '../src/render/camera.js';
import { Scope } from '../src/scope.js';
import { openDisplay } from './display.js';
import { assertClean, lavapipeUuid, layeredEnv, script } from './layers.js';
import { assertHolds, shareLit } from './picture.js';
import { starsAfter } from './reference.js';

const PATIENCE_MS = 90_000;
let size: Size = { width: 640, height: 480 };

using scope = new Scope();
const display = await openDisplay(scope, { width: 1024, height: 768 });
const env = { ...layeredEnv(lavapipeUuid()), DISPLAY: display.name };
const options = ['--stars', '2048', '--size', `${size.width}x${size.height}`];
const app = spawn(process.execPath, script('src/main.ts', ...options), { env });
scope.defer(() => app.kill('SIGKILL'));
const closed = once(app, 'close');
let [output, errors] = ['', ''];
app.stdout.on('data', (chunk: Buffer) => (output += chunk.toString()));
app.stderr.on('data', (chunk: Buffer) => (errors += chunk.toString()));

/** Waits until `check` stops throwing. */
async function eventually(what: string, check: () => unknown): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      check();
      return console.log(`ok: ${what}`);
    } catch (cause) {
      const ended = app.exitCode ?? app.signalCode;
      if (ended !== null || Date.now() > deadline) throw new Error(`Not true: ${what}.\n${output}${errors}`, { cause });
      await setTimeout(100);
    }
  }
}

await eventually('it says which route it took', () => assert.match(output, /Route: [^]*Esc quit/));
const id = display.xdotool('search', '--name', 'cl4ts galaxy');
// There is no window manager to place the window or give it the keyboard.
display.xdotool('windowmove', id, '0', '0', 'windowfocus', id, 'mousemove', '100', '200');

const title = (): string => display.xdotool('getwindowname', id);
const press = (...keys: string[]): string => display.xdotool('key', ...keys);

/** Checks that the screen shows the stars as they are at the start. */
function showsStart(count: number, view: View, inTitle: RegExp): void {
  assert.match(title(), inTitle);
  assertHolds(display.grab(size), view, starsAfter(count, 0, 0));
}

function assertCoreGlows(): void {
  const centre = (size.height >> 1) * size.width + (size.width >> 1);
  assert.ok(display.grab(size).pixels[4 * centre]! > 200, 'the core is dark');
}

function hasMovedOn(count: number): void {
  assert.doesNotMatch(title(), /paused/);
  assertCoreGlows();
  assert.ok(shareLit(display.grab(size), HOME, starsAfter(count, 0, 0), ({ position }) => position) < 0.5);
}

function resize(width: number, height: number): void {
  size = { width, height };
  display.xdotool('windowsize', id, String(width), String(height));
}

await eventually('the title has a frame rate', () => assert.match(title(), /\| (?!0\.0)[\d.]+ fps \| 2048 stars/));
await eventually('the stars move', () => hasMovedOn(2048));

press('Down');
await eventually('Down halves the stars', () => assert.match(title(), / 1024 stars/));
press('space', 'r');
await eventually('Space pauses and R resets', () => showsStart(1024, HOME, /paused/));

resize(1000, 700);
await eventually('the picture follows a larger window', () => showsStart(1024, HOME, /paused/));

press('Up');
await eventually('Up doubles the stars', () => showsStart(2048, HOME, / 2048 stars/));
press('Down', 'plus', 'plus', 'minus');
await eventually('+ and - zoom', () => showsStart(1024, { ...HOME, zoom: 1.25 }, /zoom 1\.25/));
display.xdotool('click', '5');
press('t');
await eventually('the wheel zooms and T hides the trails', () => showsStart(1024, { ...HOME, trail: 0 }, /zoom 1\.00/));
display.xdotool('mousedown', '1', 'mousemove', '200', '300', 'mouseup', '1');
press('t');
await eventually('dragging turns the view', () =>
  showsStart(1024, { ...HOME, turn: -0.5, tilt: HOME.tilt - 0.5 }, /paused/),
);

resize(1, 1);
await eventually('a window of one pixel shows the core', assertCoreGlows);
resize(700, 500);
press('r');
await eventually('the picture follows the window back up', () => showsStart(1024, HOME, /paused/));
press('space');
await eventually('Space resumes', () => hasMovedOn(1024));

press('Escape');
await eventually('Escape quits', () => assert.equal(app.exitCode, 0));
await closed;
assert.match(output, /^Vulkan: .*\nOpenCL: .*\nRoute: external-memory.*\n.*Esc quit\n$/);
assertClean(env, errors);
console.log(`ok: the layers were silent\n${output}`);

// A virtual X display, with xdotool for hands and Xvfb's frame buffer for eyes.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Size } from '../src/render/camera.js';
import type { Scope } from '../src/scope.js';
import type { Picture } from './picture.js';

export interface Display {
  /** For `DISPLAY`. */
  readonly name: string;
  xdotool(...args: string[]): string;
  /** The top left corner of the screen. */
  grab(size: Size): Picture;
}

/** Where an XWD file's header keeps these, and the size of an entry in the colour table that follows it. */
const XWD = { HEADER_BYTES: 0, ROW_BYTES: 48, COLOURS: 76, COLOUR_BYTES: 12 };

export async function openDisplay(scope: Scope, { width, height }: Size): Promise<Display> {
  const folder = mkdtempSync(join(tmpdir(), 'galaxy-display-'));
  const options = ['-displayfd', '1', '-nolisten', 'tcp', '-nocursor', '-noreset', '-fbdir', folder];
  const server = spawn('Xvfb', [...options, '-screen', '0', `${width}x${height}x24`], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  server.once('close', () => rmSync(folder, { recursive: true }));
  scope.defer(() => server.kill());
  const [number] = await once(server.stdout, 'data');
  const name = `:${String(number).trim()}`;
  return {
    name,
    xdotool: (...args) =>
      execFileSync('xdotool', args, { env: { ...process.env, DISPLAY: name }, encoding: 'utf8' }).trim(),
    grab(size) {
      const file = readFileSync(join(folder, 'Xvfb_screen0'));
      const start = file.readUInt32BE(XWD.HEADER_BYTES) + XWD.COLOUR_BYTES * file.readUInt32BE(XWD.COLOURS);
      const pitch = file.readUInt32BE(XWD.ROW_BYTES);
      const rows = Array.from({ length: size.height }, (_, y) =>
        file.subarray(start + y * pitch).subarray(0, 4 * size.width),
      );
      return { ...size, pixels: Buffer.concat(rows) };
    },
  };
}

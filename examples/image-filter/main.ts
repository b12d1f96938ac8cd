// Blurs a PNG file: main.ts input.png output.png [sigma]
import { readFileSync, writeFileSync } from 'node:fs';
import { Context } from 'cl4ts';
import { PNG } from 'pngjs';
import { blur } from './blur.js';

const [input, output, sigma = '3'] = process.argv.slice(2);
if (input === undefined || output === undefined) {
  console.error('Usage: main.ts input.png output.png [sigma]');
  process.exit(2);
}

function readPng(path: string): PNG {
  try {
    return PNG.sync.read(readFileSync(path));
  } catch (cause) {
    throw new Error(`${path} cannot be read as a PNG file.`, { cause });
  }
}

const png = readPng(input);
using ctx = Context.create();
png.data.set(blur(ctx, png, Number(sigma)));
writeFileSync(output, PNG.sync.write(png));
console.log(`Blurred ${png.width} x ${png.height} pixels into ${output} on ${ctx.device.displayName}.`);

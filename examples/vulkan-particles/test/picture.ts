// Finds stars in a picture.
import assert from 'node:assert/strict';
import { cameraMatrix, type Size, type View } from '../src/render/camera.js';
import { along, type Star, turned, type Vector } from './reference.js';

export interface Picture extends Size {
  /** Four bytes each, the colours first, in any order. */
  readonly pixels: Uint8Array;
}

/** Whether the picture has a spot at `point` that stands out from the sky around it; undefined if it is out of view. */
function isLit(picture: Picture, view: View, point: Vector): boolean | undefined {
  const { width, height, pixels } = picture;
  const matrix = cameraMatrix(view, picture);
  const clip = (row: number): number =>
    [...point, 1].reduce((sum, value, column) => sum + value * matrix[4 * column + row]!, 0);
  const x = Math.floor(((clip(0) / clip(3) + 1) * width) / 2);
  const y = Math.floor(((clip(1) / clip(3) + 1) * height) / 2);
  if (Math.min(x, y, width - x, height - y) < 8) return undefined;
  const around = (reach: number): number[] =>
    Array.from({ length: (2 * reach + 1) ** 2 }, (_, index) => {
      const [dx, dy] = [(index % (2 * reach + 1)) - reach, Math.floor(index / (2 * reach + 1)) - reach];
      const at = 4 * ((y + dy) * width + x + dx);
      return pixels[at]! + pixels[at + 1]! + pixels[at + 2]!;
    }).sort((a, b) => a - b);
  const sky = around(5);
  return around(1).at(-1)! - sky[sky.length >> 1]! > 25;
}

/** The share of the stars that show, at the point that `where` gives for each. It leaves out the core and the faintest. */
export function shareLit(picture: Picture, view: View, stars: Star[], where: (star: Star) => Vector): number {
  const found = stars
    .filter(({ position, age }) => Math.hypot(...position) > 0.35 && (age < 0 || (age > 0.05 && age < 0.75)))
    .flatMap((star) => isLit(picture, view, where(star)) ?? []);
  assert.ok(found.length >= 100, `only ${found.length} stars are in view`);
  return found.filter(Boolean).length / found.length;
}

const LIT = 0.97;
const BY_CHANCE = 0.3;

/** Checks that the stars are where they should be and not elsewhere, with trails just if the view has them. */
export function assertHolds(picture: Picture, view: View, stars: Star[]): void {
  const share = (where: (star: Star) => Vector): number => shareLit(picture, view, stars, where);
  const heads = share(({ position }) => position);
  assert.ok(heads > LIT, `${heads} of the stars show`);
  const elsewhere = share(({ position }) => turned(position, 0.1));
  assert.ok(elsewhere < BY_CHANCE, `${elsewhere} of the places where no star should be are lit`);
  const behind = share(({ position, velocity }) => along(position, -0.013, velocity));
  assert.ok(view.trail ? behind > 0.8 : behind < 0.5, `${behind} of the stars have trails`);
}

import { expect, test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { outputOf, runChild } from '../support/child.js';

/** The example's picture, with its edges extended. */
function brightness(column: number, row: number) {
  const [x, y] = [Math.min(63, Math.max(0, column)), Math.min(23, Math.max(0, row))];
  if ((x - 20) ** 2 + 4 * (y - 12) ** 2 < 256) return 255;
  return x >= 46 && x <= 55 && y >= 6 ? 200 : x;
}

/** Sobel in exact integers. The threshold, 382.5, is one that they cannot tie with. */
function isEdge(x: number, y: number) {
  const column = (at: number) => brightness(at, y - 1) + 2 * brightness(at, y) + brightness(at, y + 1);
  const row = (at: number) => brightness(x - 1, at) + 2 * brightness(x, at) + brightness(x + 1, at);
  return Math.hypot(column(x + 1) - column(x - 1), row(y + 1) - row(y - 1)) >= 1.5 * 255;
}

test('the image-svm example finds the edges that plain JavaScript does', async (t) => {
  needs(t, 'images', 'svm');
  const output = outputOf(await runChild(new URL('../../examples/image-svm/main.ts', import.meta.url)));
  const [heading, ...lines] = output.trimEnd().split('\n');
  const expected = Array.from({ length: 24 }, (_, y) =>
    Array.from({ length: 64 }, (_, x) => (isEdge(x, y) ? '#' : '.')).join(''),
  );
  const count = expected.join('').replaceAll('.', '').length;
  expect(count).toBeGreaterThan(100);
  expect(lines).toEqual(expected);
  expect(heading).toMatch(new RegExp(`^${count} edge pixels`));
});

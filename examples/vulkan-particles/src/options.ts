import { parseArgs } from 'node:util';
import { FEWEST_STARS, MOST_STARS } from './galaxy.js';
import type { Size } from './render/camera.js';
import { ROUTE_NAMES, type RouteName } from './routes/index.js';

export interface Options {
  readonly help: boolean;
  readonly route: RouteName | undefined;
  readonly stars: number | undefined;
  readonly size: Size;
}

const LONGEST_SIDE = 8192;

export const USAGE = `npm start -- [options]
  --route NAME  ${ROUTE_NAMES.join(', ')}; by default the first that works
  --stars N     ${FEWEST_STARS} to ${MOST_STARS}
  --size WxH    of the window; by default 1280x720`;

function whole(text: string | undefined, what: string, least: number, most: number): number {
  const value = Number(text);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new Error(`${what} must be a whole number from ${least} to ${most}, not "${text}".`);
}

export function parseOptions(): Options {
  const { help, route, stars, size } = parseArgs({
    options: {
      help: { type: 'boolean', short: 'h', default: false },
      route: { type: 'string' },
      stars: { type: 'string' },
      size: { type: 'string', default: '1280x720' },
    },
  }).values;
  const known = ROUTE_NAMES.find((name) => name === route);
  if (route !== known) throw new Error(`--route must be one of ${ROUTE_NAMES.join(', ')}, not "${route}".`);
  const sides = size.split('x');
  if (sides.length !== 2) throw new Error(`--size must look like 1280x720, not "${size}".`);
  const [width, height] = sides.map((side) => whole(side, 'Each side of --size', 1, LONGEST_SIDE));
  return {
    help,
    route: known,
    stars: stars === undefined ? undefined : whole(stars, '--stars', FEWEST_STARS, MOST_STARS),
    size: { width: width!, height: height! },
  };
}

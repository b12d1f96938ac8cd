import { FEWEST_STARS, type Galaxy, MOST_STARS } from './galaxy.js';
import { HOME, type View } from './render/camera.js';
import type { Listener } from './window.js';

export const CONTROLS =
  'Space pause, R reset, + and - or the wheel zoom, Up and Down star count, T trails, drag to turn, Esc quit';

const ZOOM_STEP = 1.25;
const RADIANS_PER_PIXEL = 0.005;

function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

/** What the user has asked for. */
export class Controls implements Listener {
  view: View = { ...HOME };
  paused = false;
  quit = false;
  count = 0;

  constructor(
    private readonly galaxy: Galaxy,
    count: number,
  ) {
    this.restart(count);
  }

  key(key: string): void {
    if (key === ' ') this.paused = !this.paused;
    else if (key === '+' || key === '=') this.scroll(1);
    else if (key === '-') this.scroll(-1);
    else if (key === 'up' && this.count < MOST_STARS) this.restart(this.count * 2);
    else if (key === 'down' && this.count > FEWEST_STARS) this.restart(Math.floor(this.count / 2));
    else if (key === 't') this.view.trail = this.view.trail ? 0 : HOME.trail;
    else if (key === 'escape' || key === 'q') this.quit = true;
    else if (key === 'r') {
      this.view = { ...HOME };
      this.restart(this.count);
    }
  }

  scroll(notches: number): void {
    this.view.zoom = clamp(this.view.zoom * ZOOM_STEP ** notches, ZOOM_STEP ** -6, ZOOM_STEP ** 9);
  }

  drag(dx: number, dy: number): void {
    this.view.turn -= dx * RADIANS_PER_PIXEL;
    this.view.tilt = clamp(this.view.tilt - dy * RADIANS_PER_PIXEL, 0, Math.PI);
  }

  private restart(count: number): void {
    this.count = clamp(count, FEWEST_STARS, MOST_STARS);
    this.galaxy.reset(this.count);
  }
}

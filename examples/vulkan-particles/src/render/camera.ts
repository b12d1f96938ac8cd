export interface Size {
  readonly width: number;
  readonly height: number;
}

/** How the galaxy is looked at. */
export interface View {
  zoom: number;
  /** Radians around the galaxy's axis. */
  turn: number;
  /** Radians away from face-on. */
  tilt: number;
  /** How far back in time a star's trail reaches. */
  trail: number;
}

export const HOME: Readonly<View> = { zoom: 1, turn: 0, tilt: 1, trail: 0.022 };

const DISTANCE = 6;
const ROLL = -0.28;

/** The pixels that one unit of length covers at the galaxy's centre. */
export function pixelsPerUnit({ zoom }: View, { width, height }: Size): number {
  return zoom * Math.min(0.44 * width, 0.67 * height);
}

/** The matrix from the galaxy's space to clip space, by columns. */
export function cameraMatrix(view: View, size: Size): number[] {
  const rotate = (a: number, b: number, angle: number): [number, number] => [
    a * Math.cos(angle) - b * Math.sin(angle),
    a * Math.sin(angle) + b * Math.cos(angle),
  ];
  const scale = 2 * pixelsPerUnit(view, size);
  const column = (x: number, y: number, z: number): number[] => {
    [x, y] = rotate(x, y, view.turn);
    [y, z] = rotate(y, z, view.tilt);
    [x, y] = rotate(x, y, ROLL);
    return [(x * scale) / size.width, (y * scale) / size.height, 0, -z / DISTANCE];
  };
  return [...column(1, 0, 0), ...column(0, 1, 0), ...column(0, 0, 1), 0, 0, 0.5, 1];
}

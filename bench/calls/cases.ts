/** Whom a case is measured against, and the largest ratio to them that meets the target. */
export interface Target {
  readonly peer: 'pyopencl' | 'c' | 'cl4ts';
  readonly ratio: number;
  /** The peer's case and size, where they are not the same. */
  readonly name?: string;
  readonly size?: number;
}

/** One operation. Each contender implements those it can, by `name`. */
export interface Case {
  readonly title: string;
  readonly name: string;
  /** Bytes, or a count. */
  readonly size?: number;
  readonly target: Target;
}

/** Cases that run together. Under `noop`, a layer ends each launch before the driver. */
export interface Group {
  readonly title: string;
  readonly noop: boolean;
  readonly cases: readonly Case[];
}

const python = (ratio = 1, name?: string): Target => ({ peer: 'pyopencl', ratio, name });
const c = (ratio: number, name?: string): Target => ({ peer: 'c', ratio, name });
const [KIB, MIB] = [2 ** 10, 2 ** 20];
const SIZES: Record<string, number> = {
  '16 B': 16,
  '60 KiB': 60 * KIB,
  '1 MiB': MIB,
  '50 MiB': 50 * MIB,
  '1 GiB': 1024 * MIB,
};

function bySize(title: string, name: string, labels: readonly string[], target: (size: number) => Target): Case[] {
  return labels.map((label) => ({
    title: `${title}, ${label}`,
    name,
    size: SIZES[label]!,
    target: target(SIZES[label]!),
  }));
}

const blockingTarget = (size: number): Target => (size < MIB ? python() : c(1.1));
const growth = (title: string, name: string): Case => ({
  title,
  name,
  size: 100_000,
  target: { peer: 'cl4ts', ratio: 1.25, size: 100 },
});

export const GROUPS: readonly Group[] = [
  {
    title: 'Own cost of a launch',
    noop: true,
    cases: [
      { title: '3 buffers and 2 scalars, all changing', name: 'launch', target: python(0.5) },
      { title: 'only the scalars changing', name: 'launch_scalars', target: python(0.35) },
      { title: 'bound, nothing changing', name: 'launch_bound', target: python(0.2, 'launch_scalars') },
      { title: 'all changing, with an event', name: 'launch_event', target: python(0.75) },
      { title: '1 argument', name: 'launch_one', target: python(0.5) },
      { title: '20 arguments', name: 'launch_twenty', target: python(0.5) },
      { title: 'a vector and a struct', name: 'launch_values', target: python(0.5) },
      { title: 'an image and a sampler', name: 'launch_image', target: python(0.5) },
      { title: 'SVM', name: 'launch_svm', target: python(0.5) },
      { title: '3D range with a local size', name: 'launch_3d', target: python(0.5) },
      { title: 'a wait list of 2', name: 'launch_after', target: python(0.5) },
    ],
  },
  {
    title: 'Commands',
    noop: false,
    cases: [
      { title: 'launch', name: 'launch', target: c(1.25) },
      { title: 'launch with an event', name: 'launch_event', target: python() },
      { title: 'launch and read back', name: 'round_trip', target: c(1.2) },
      { title: 'launch and read back, awaited', name: 'round_trip_async', target: c(2, 'round_trip') },
      { title: 'launch and wait', name: 'launch_wait', target: python() },
      {
        title: 'launch and wait, awaited',
        name: 'launch_await',
        target: { peer: 'cl4ts', ratio: 1.5, name: 'launch_wait' },
      },
      ...bySize('fill', 'fill', ['16 B', '50 MiB'], () => python()),
      ...bySize('copy', 'copy', ['16 B', '50 MiB'], () => python()),
    ],
  },
  {
    title: 'Transfers',
    noop: false,
    cases: [
      ...bySize('write', 'write', Object.keys(SIZES), blockingTarget),
      ...bySize('read', 'read', Object.keys(SIZES), blockingTarget),
      ...bySize('enqueueWrite (C: and one copy)', 'write_staged', ['1 MiB', '50 MiB'], () => c(1.1)),
      ...bySize('readAsync (C: and one copy)', 'read_staged', ['1 MiB', '50 MiB'], () => c(1.1)),
      ...bySize('mirrored upload and download, copying', 'mirror_copy', ['50 MiB'], () => c(1.1)),
      ...bySize('mirrored upload and download, zero-copy', 'mirror_shared', ['50 MiB'], () => python()),
      ...bySize('readRect', 'read_rect', ['60 KiB'], () => python()),
      ...bySize('image write', 'write_image', ['60 KiB'], () => python()),
      ...bySize('map and unmap', 'map', ['16 B', '1 MiB'], () => python()),
      ...bySize('SVM write', 'write_svm', ['60 KiB'], () => python()),
    ],
  },
  {
    title: 'Objects',
    noop: false,
    cases: [
      ...bySize('create and dispose, uninitialised', 'create', ['16 B'], () => python()),
      ...bySize('create and dispose, zeroed', 'create_zeroed', ['16 B', '50 MiB'], () => python()),
      ...bySize('create from an array', 'create_from', ['60 KiB'], () => python()),
      ...bySize('take from the pool', 'pool', ['1 MiB'], () => python()),
      { title: 'sub-buffer', name: 'sub_buffer', target: python() },
      { title: 'retain and dispose', name: 'retain', target: python() },
      { title: 'user event', name: 'user_event', target: python() },
      { title: 'a query that cannot change', name: 'query_fixed', target: python() },
      { title: 'a query that can', name: 'query_live', target: python() },
      { title: 'encode 1,000 structs', name: 'encode', size: 1000, target: python() },
      { title: 'make a kernel', name: 'kernel', target: python() },
      { title: 'build again', name: 'build', target: python() },
      {
        title: 'build again, against a new source',
        name: 'build',
        target: { peer: 'cl4ts', ratio: 0.2, name: 'build_new' },
      },
      growth('create and dispose among 100,000 live buffers', 'create_among'),
      growth('await one launch beside 100,000 pending', 'await_among'),
    ],
  },
];

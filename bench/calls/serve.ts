import { createInterface } from 'node:readline';

/** Runs an operation this many times. */
export type Loop = (iterations: number) => void | Promise<void>;

/** Answers each line 'name size iterations' with the nanoseconds per iteration, or with '-' if there is no such loop. */
export async function serve(
  prepare: (name: string, size: number) => Loop | undefined,
  finish: () => void,
): Promise<never> {
  let current: { key: string; loop: Loop | undefined } | undefined;
  for await (const line of createInterface({ input: process.stdin })) {
    const [name, size, iterations] = line.split(' ') as [string, string, string];
    if (current?.key !== `${name} ${size}`) current = { key: `${name} ${size}`, loop: prepare(name, Number(size)) };
    const start = process.hrtime.bigint();
    await current.loop?.(Number(iterations));
    finish();
    console.log(current.loop ? Number(process.hrtime.bigint() - start) / Number(iterations) : '-');
  }
  process.exit();
}

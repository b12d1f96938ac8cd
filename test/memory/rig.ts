import { Context, type Kernel, type OwnedList, Program } from 'cl4ts';
import { afterAll, beforeAll, expect } from 'vitest';
import { type ChildOptions, runChild } from '../support/child.js';

/** A context for the whole file, and the kernels of `source`. Both are borrowed. */
export function useRig(source = '') {
  let ctx: Context;
  let kernels: OwnedList<Kernel> | undefined;
  beforeAll(() => {
    ctx = Context.create();
    if (!source) return;
    using program = Program.build(ctx, source);
    kernels = program.kernels();
  });
  afterAll(() => {
    kernels?.dispose();
    ctx.dispose();
  });
  return {
    get ctx() {
      return ctx;
    },
    kernel: (name: string) => kernels!.find((kernel) => kernel.name === name)!,
  };
}

/** Runs a file of children/, all of whose scenarios must pass, with no warning from the library. */
export async function passesInChild(name: string, options?: ChildOptions) {
  const { status, signal, stdout, stderr } = await runChild(new URL(`children/${name}.ts`, import.meta.url), options);
  expect({ status, signal }, `${stdout}\n${stderr}`).toEqual({ status: 0, signal: null });
  expect(stdout).toMatch(/all [1-9]\d* passed\n$/);
  expect(stderr).not.toContain('Cl4tsWarning');
}

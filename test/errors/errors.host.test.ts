import * as cl4ts from 'cl4ts';
import { CLError, InvalidKernelArgs, InvalidOperation, KernelError, Unsupported, UseAfterDispose } from 'cl4ts';
import { errorNames } from 'cl4ts/raw';
import { expect, test } from 'vitest';
import { childJson } from '../support/child.js';

const codes = Object.keys(errorNames).map(Number).filter(Boolean);

test('every code has a class of its own, exported under its name', () => {
  expect(codes.length).toBeGreaterThan(100);
  const errors = codes.map((code) => CLError.fromCode(code, 'clFinish'));
  expect(new Set(errors.map((error) => error.constructor)).size).toBe(codes.length);
  for (const [index, error] of errors.entries()) {
    expect(error.code).toBe(codes[index]);
    expect(Reflect.get(cl4ts, error.name)).toBe(error.constructor);
    expect(`CL${error.name.toUpperCase()}`).toBe(error.codeName.replaceAll('_', ''));
  }
});

test('an error has its family, its call and advice', () => {
  const error = CLError.fromCode(-52, 'clEnqueueNDRangeKernel');
  expect(error).toBeInstanceOf(InvalidKernelArgs);
  expect(error).toBeInstanceOf(KernelError);
  expect(error).toMatchObject({ code: -52, codeName: 'CL_INVALID_KERNEL_ARGS', call: 'clEnqueueNDRangeKernel' });
  expect(error.message).toMatch(/^\w.{20,} \[clEnqueueNDRangeKernel: CL_INVALID_KERNEL_ARGS \(-52\)\]$/);
  expect(error.stack).toMatch(/^InvalidKernelArgs: /);
});

test('an unknown code is a plain CLError', () => {
  const error = CLError.fromCode(-9999, 'clFinish');
  expect(error.constructor).toBe(CLError);
  expect(error.code).toBe(-9999);
});

test('misuse has the base classes that callers catch', () => {
  expect(new Unsupported()).toBeInstanceOf(InvalidOperation);
  expect(new Unsupported().code).toBe(-59);
  expect(new UseAfterDispose()).toBeInstanceOf(ReferenceError);
});

test('classes keep their names in the published bundle', async () => {
  const renamed = await childJson(
    `import * as all from 'cl4ts';
     const classes = Object.entries(all).filter(([name]) => /^[A-Z]/.test(name));
     console.log(JSON.stringify(classes.filter(([, Class]) => all[Class.name] !== Class).map(([name]) => name)));`,
  );
  expect(renamed).toEqual([]);
});

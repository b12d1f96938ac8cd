import {
  CL,
  errorNames,
  makeVersion,
  parseVersion,
  registerCallback,
  stringArray,
  stringAt,
  structs,
  unpackVersion,
} from 'cl4ts/raw';
import { expect, expectTypeOf, test } from 'vitest';
import { CLError } from '../../src/errors/cl-error.js';
import * as classes from '../../src/errors/generated/codes.js';

test('constants past 32 bits are exact', () => {
  expect([CL.ULONG_MAX, CL.LONG_MIN, CL.DEVICE_TYPE_ALL]).toEqual([2n ** 64n - 1n, -(2n ** 63n), 2 ** 32 - 1]);
  expect(Object.values(CL)).toContain(2 ** 40);
  expectTypeOf(CL.DEVICE_NAME).toEqualTypeOf<0x102b>();
});

test('versions are packed, unpacked and parsed', () => {
  expect(unpackVersion(makeVersion(1023, 1, 4095))).toEqual({ major: 1023, minor: 1, patch: 4095 });
  expect(parseVersion('OpenCL 1.2 (Oclgrind 21.10)')).toEqual({ major: 1, minor: 2, patch: 0 });
  expect(parseVersion('OpenCL C 3.0 ')).toEqual({ major: 3, minor: 0, patch: 0 });
  expect(parseVersion('CUDA 12.4')).toBeUndefined();
});

test('structs round-trip, with text, nesting and arrays', () => {
  const { cl_name_version: named, cl_mem_ion_host_ptr: nested } = structs;
  const two = Buffer.concat([named.encode({}), named.encode({ name: 'größe', version: 7 })]);
  expect(named.decode(two, 1)).toEqual({ name: 'größe', version: 7 });
  const value = { ext_host_ptr: { allocation_type: 1, host_cache_policy: 2 }, ion_filedesc: -1, ion_hostptr: 0xf00dn };
  expect(nested.decode(nested.encode(value))).toEqual(value);
  expect(() => named.decode(two, 2)).toThrow(/no struct of 68 bytes at index 2/);
  expect(() => named.encode({ nmae: 'x' } as never)).toThrow(/no field nmae/);
});

test('a string array points into itself', () => {
  const block = stringArray(['é', '', 'b']);
  expect([...new BigUint64Array(block.buffer, 0, 3)].map(stringAt)).toEqual(['é', '', 'b']);
});

test('an unknown callback type is refused', () => {
  expect(() => registerCallback('Notify' as never, (() => {}) as never)).toThrow(/no callback type Notify/);
});

test('every error code has a name, a class and advice', () => {
  const distinct = new Set(Object.values(classes));
  expect(distinct.size).toBe(Object.keys(errorNames).length);
  expect([...distinct].filter(({ code }) => code > -1000)).toHaveLength(62);
  for (const Class of distinct) {
    expect(errorNames[Class.code]).toBe(Class.codeName);
    expect(CL).toHaveProperty(Class.codeName.slice('CL_'.length), Class.code);
    expect(CLError.fromCode(Class.code, 'clFinish')).toBeInstanceOf(Class);
    expect(Class.advice).toMatch(/^[A-Z].{15,}\.$/);
  }
  expect(classes.InvalidDx9DeviceIntel).toBe(classes.InvalidDx9MediaAdapterKhr);
});

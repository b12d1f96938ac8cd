import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { CL, makeVersion, structs, type StructLayout } from 'cl4ts/raw';
import { expect, test } from 'vitest';
import { coreSignatures } from '../../src/raw/generated/core.js';
import { needs } from '../support/capabilities.js';
import { outputOf, runFolder, runProcess } from '../support/child.js';

const INCLUDES = `#define CL_TARGET_OPENCL_VERSION 300
#define CL_ENABLE_BETA_EXTENSIONS
#include <CL/opencl.h>
#include <CL/cl_egl.h>
#include <stddef.h>
#include <stdio.h>
`;

/** Runs C statements that print lines of a name and a value. */
async function printedByC(statements: string[]): Promise<Record<string, string>> {
  const program = join(runFolder, randomUUID());
  const input = `${INCLUDES}int main(void) {\n${statements.join('\n')}\n}`;
  outputOf(await runProcess('cc', ['-w', '-x', 'c', '-', '-o', program], { input }));
  const lines = outputOf(await runProcess(program, []))
    .trim()
    .split('\n');
  return Object.fromEntries(lines.map((line) => line.split(' ')));
}

const preprocessed = async () => outputOf(await runProcess('cc', ['-E', '-P', '-x', 'c', '-'], { input: INCLUDES }));

test('constants have the values of the C headers', async (t) => {
  needs(t, 'cc', 'opencl-headers');
  // Each is printed as an integer, then as a double. C's int overflows in 0xAA << 24, so positive ones are read unsigned.
  const printed = await printedByC(
    Object.entries(CL).map(([name, value]) => {
      const isFloat = typeof value === 'number' && !Number.isSafeInteger(value);
      const integer =
        value < 0
          ? `"%lld\\n", (long long) CL_${name}`
          : `"%llu\\n", sizeof(CL_${name}) == 4 ? (unsigned) CL_${name} : (unsigned long long) CL_${name}`;
      return `#ifdef CL_${name}\nprintf("${name} " ${isFloat ? `"%.17g\\n", (double) CL_${name}` : integer});\n#endif`;
    }),
  );
  // An experimental extension renumbered this one after Debian 12's headers.
  delete printed.STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR;
  const differing = Object.entries(printed).filter(([name, text]) => {
    const ours = CL[name as keyof typeof CL];
    return !Object.is(ours, typeof ours === 'bigint' ? BigInt(text) : Number(text.replace('inf', 'Infinity')));
  });
  expect(Object.keys(printed).length).toBeGreaterThan(900);
  expect(differing).toEqual([]);
});

test('structs have the layouts of the C headers', async (t) => {
  needs(t, 'cc', 'opencl-headers');
  const headers = await preprocessed();
  const ours: Record<string, string> = {};
  for (const [name, layout] of Object.entries<StructLayout<any>>(structs)) {
    const body = new RegExp(`struct _${name}\\s*\\{[^]*?\\}\\s*${name};`).exec(headers)?.[0];
    // Older headers have the draft of this experimental struct, which began with a type and a next pointer.
    if (body === undefined || /\bnext;/.test(body)) continue;
    ours[`sizeof(${name})`] = String(layout.byteLength);
    for (const field of Object.keys(layout.decode(layout.encode({}))))
      ours[`offsetof(${name},${field})`] = String(layout.offsetOf(field));
  }
  expect(ours).toHaveProperty(['offsetof(cl_image_desc,mem_object)']);
  expect(Object.keys(ours).length).toBeGreaterThan(50);
  expect(await printedByC(Object.keys(ours).map((c) => `printf("${c} %zu\\n", ${c});`))).toEqual(ours);
});

test('core commands pass values as wide as the C headers declare', async (t) => {
  needs(t, 'cc', 'opencl-headers');
  const headers = await preprocessed();
  const widths: Record<string, string> = { i: '4', u: '4', l: '8', z: '8', p: '8', s: '8' };
  const ours: Record<string, string> = {};
  const statements = Object.entries(coreSignatures).flatMap(([name, signature]) => {
    const list = new RegExp(`\\b${name}\\(((?:[^()]|\\([^()]*\\))*)\\)`).exec(headers)?.[1];
    if (list === undefined || list === 'void') return [];
    ours[name] = Array.from(signature.slice(1), (code) => widths[code]).join('');
    const types = list.split(/,(?![^(]*\))/).map((text) => (/[*[]/.test(text) ? 'void*' : text.replace(/\w+\s*$/, '')));
    return `printf("${name} ${'%zu'.repeat(types.length)}\\n", ${types.map((type) => `sizeof(${type})`).join()});`;
  });
  expect(statements.length).toBeGreaterThanOrEqual(112);
  expect(await printedByC(statements)).toEqual(ours);
});

test('makeVersion is CL_MAKE_VERSION', async (t) => {
  needs(t, 'cc', 'opencl-headers');
  expect(await printedByC(['printf("v %u", CL_MAKE_VERSION(1000u, 1025, 4097));'])).toEqual({
    v: String(makeVersion(1000, 1025, 4097)),
  });
});

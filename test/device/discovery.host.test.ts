import { execFileSync } from 'node:child_process';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderOf } from '../program/rig.js';
import { needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';

const PRELUDE = `
  import { Context, Device, Platform } from 'cl4ts';
  const attempt = (action) => { try { return action(); } catch (error) { return String(error); } };`;
const NOTHING = `${PRELUDE} console.log(JSON.stringify([Platform.all(), Device.all(), attempt(Context.create), attempt(Device.select)]));`;

test('with no loader the lists are empty, and the error says what was tried and what to install', async () => {
  const error = expect.stringMatching(/^PlatformNotFoundKhr[^]*absent\.so \(from CL4TS_LIBRARY\)[^]*install/i);
  expect(await childJson(NOTHING, { env: { CL4TS_LIBRARY: '/absent.so' } })).toEqual([[], [], error, error]);
});

test('with no driver likewise', async (t) => {
  needs(t, 'linux');
  const error = expect.stringMatching(/^PlatformNotFoundKhr[^]*lists no driver[^]*install/i);
  expect(await childJson(NOTHING, { env: { OCL_ICD_VENDORS: folderOf() } })).toEqual([[], [], error, error]);
});

test('broken platforms hide no other, and selection chooses among several', async (t) => {
  needs(t, 'linux', 'opencl-headers');
  const vendors = folderOf();
  cpSync(process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors', vendors, { recursive: true, dereference: true });
  const library = join(vendors, 'fake.so');
  execFileSync('cc', ['-shared', '-fPIC', '-o', library, join(import.meta.dirname, 'fake-driver.c')]);
  writeFileSync(join(vendors, 'fake.icd'), library);
  const script = `${PRELUDE}
    const chosen = (criteria) => attempt(() => Device.select(criteria).name);
    const names = Device.all().map(({ name }) => name);
    const real = Device.all().find(({ platform }) => platform.name !== 'Made up');
    const create = (choice) => attempt(() => { process.env.CL4TS_DEVICE = choice; using ctx = Context.create(); return ctx.device.equals(real); });
    console.log(JSON.stringify({
      platforms: Platform.all().map(({ name }) => name),
      names,
      adapters: ['Quick', 'Roomy'].map((name) => Device.select({ name })).map(({ luid, nodeMask }) => ({ luid, nodeMask })),
      unlistable: attempt(() => Platform.all().find(({ name }) => name === 'Unlistable').devices()),
      quick: [{}, { type: 'gpu' }, { name: 'qUICK' }, { name: /^Q/g }, { index: names.indexOf('Quick GPU') }, { uuid: 'AB020000-0000-0000-0000-000000000000' }].map(chosen),
      roomy: [{ prefer: 'most_memory' }, { extensions: ['cl_made_up_extension'], minMemory: 2 ** 30 }, { uuid: Buffer.from('ab01'.padEnd(32, '0'), 'hex') }].map(chosen),
      none: chosen({ name: 'Quick', minMemory: 2 ** 30, extensions: ['cl_made_up'] }),
      byVariable: [String(names.indexOf(real.name)), real.name.toUpperCase()].map(create),
      mixed: attempt(() => Context.create({ devices: [real, Device.select()] })),
    }));`;
  const found = await childJson(script, { env: { OCL_ICD_VENDORS: vendors } });
  expect(found).toMatchObject({
    platforms: expect.arrayContaining(['Unlistable', 'Mute', 'Made up']),
    unlistable: expect.stringMatching(/^OutOfResources/),
    quick: Array(6).fill('Quick GPU'),
    roomy: Array(3).fill('Roomy GPU'),
    byVariable: [true, true],
    mixed: expect.stringMatching(/^InvalidDevice.*different platforms/),
  });
  expect(found.adapters).toEqual([{ luid: 'cd010000000000ef', nodeMask: 4 }, {}]);
  expect(found.none).toMatch(/\d: Roomy GPU: its name does not match Quick; it lacks cl_made_up\n/);
  expect(found.none).toMatch(/\d: Quick GPU: it has 1 MiB of memory, less than 1 GiB; it lacks cl_made_up\n/);
  expect(found.none).toMatch(/Left out[^]*CL_OUT_OF_RESOURCES/);
});

test('the variables for drivers are set before they load, but never over those of the user', async () => {
  const script = `${PRELUDE} Platform.all(); console.log(JSON.stringify(process.env));`;
  const env = { GPU_SINGLE_ALLOC_PERCENT: '', CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE: undefined };
  expect(await childJson(script, { env })).toMatchObject({
    ...env,
    CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE: '17179869183GB',
  });
});

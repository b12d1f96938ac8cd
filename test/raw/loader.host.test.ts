import { join } from 'node:path';
import { expect, test } from 'vitest';
import { candidates } from '../../src/raw/loader.js';
import { needs } from '../support/capabilities.js';
import { childJson, compileScript, outputOf, runFolder, runProcess } from '../support/child.js';

const IS_MAPPED = `
  import { readFileSync } from 'node:fs';
  const isMapped = () => readFileSync('/proc/self/maps', 'utf8').includes('libOpenCL');`;

const ATTEMPT = `
  import { cl, LoaderNotFound } from 'cl4ts/raw';
  const attempt = (call) => {
    try { return call(); } catch (error) { return { missing: error instanceof LoaderNotFound, tried: error.tried, message: error.message }; }
  };
  console.log(JSON.stringify([attempt(() => cl.clGetPlatformIDs(0, null, null)), attempt(() => cl.clFinish(null))]));`;

test('importing loads no driver, and the first call does', async (t) => {
  needs(t, 'linux');
  const script = `${IS_MAPPED}
    import { cl } from 'cl4ts/raw';
    const before = isMapped();
    cl.clGetPlatformIDs(0, null, new Uint32Array(1));
    console.log(JSON.stringify([before, isMapped()]));`;
  expect(await childJson(script)).toEqual([false, true]);
});

test('the loader outlives the Worker that opened it', async (t) => {
  needs(t, 'linux');
  const worker = await compileScript(`import { cl } from 'cl4ts/raw'; cl.clFinish(null);`);
  const script = `${IS_MAPPED}
    import { once } from 'node:events';
    import { Worker } from 'node:worker_threads';
    await once(new Worker(${JSON.stringify(worker)}), 'exit');
    console.log(isMapped());`;
  expect(await childJson(script)).toBe(true);
});

test.for(['no such library', 'libm.so.6'])('CL4TS_LIBRARY=%s fails, with no fallback', async (library) => {
  const [first, second] = await childJson(ATTEMPT, { env: { CL4TS_LIBRARY: library } });
  expect(first.missing).toBe(true);
  expect(first.tried).toEqual([expect.stringMatching(`^${library} \\(from CL4TS_LIBRARY\\): .`)]);
  expect(first.message).toContain(first.tried[0]);
  expect(second).toEqual(first);
});

test('CL4TS_LIBRARY is the library used, and a command that it lacks is named', async (t) => {
  needs(t, 'cc', 'linux');
  const library = join(runFolder, 'tiny é loader.so');
  const input = 'int clGetPlatformIDs(unsigned n, void* p, void* c) { return -12345; }';
  outputOf(await runProcess('cc', ['-shared', '-fPIC', '-x', 'c', '-', '-o', library], { input }));
  expect(await childJson(ATTEMPT, { env: { CL4TS_LIBRARY: library } })).toEqual([
    -12345,
    { missing: false, message: expect.stringContaining('has no clFinish') },
  ]);
});

test('each system has its own candidates', () => {
  expect(candidates('linux', 'x64')[0]).toBe('libOpenCL.so.1');
  expect(candidates('win32', 'x64')).toEqual(['OpenCL.dll']);
  expect(candidates('darwin', 'arm64')[0]).toContain('OpenCL.framework');
  expect(candidates('android', 'arm64')).toContain('/vendor/lib64/libOpenCL.so');
  expect(candidates('android', 'arm')).toContain('/vendor/lib/libOpenCL.so');
});

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { CL } from 'cl4ts/raw';
import { describe, expect, test } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { outputOf } from '../support/child.js';
import { layerEnv } from '../support/layer.js';
import { deviceHandles, infoBytes, infoText } from '../support/raw-devices.js';
import { cl4ts, folderWith, sharedLibrary } from './command.js';

const handles = () => deviceHandles().map(({ device }) => device);
const nameOf = (device: bigint) => infoText('clGetDeviceInfo', device, CL.DEVICE_NAME);

describe.concurrent('cl4ts devices', () => {
  test('has a row for each device, and marks the one that CL4TS_DEVICE names', async () => {
    const [heading, ...rows] = outputOf(await cl4ts(['devices'], { CL4TS_DEVICE: '0' })).split('\n');
    expect(heading).toMatch(/Device +Type +TFLOPs +Memory +fp64 +fp16/);
    for (const [index, device] of handles().entries()) expect(rows[index]).toContain(`${index}  ${nameOf(device)}`);
    const [fp64, fp16] = [has('fp64'), has('fp16')].map((offered) => (offered ? 'yes' : 'no'));
    expect(rows[0]).toMatch(new RegExp(`^\\* 0 .* [\\d.]+ +[\\d.]+ [MG]iB +${fp64} +${fp16} `));
  });

  test('--json gives the queries as the driver answers them', async () => {
    const devices = JSON.parse(outputOf(await cl4ts(['devices', '--json'])));
    expect(devices).toMatchObject(
      deviceHandles().map(({ platform, device }, index) => ({
        index,
        name: nameOf(device),
        maxComputeUnits: infoBytes('clGetDeviceInfo', device, CL.DEVICE_MAX_COMPUTE_UNITS).readUInt32LE(),
        extensions: infoText('clGetDeviceInfo', device, CL.DEVICE_EXTENSIONS).split(/ +/),
        platform: { name: infoText('clGetPlatformInfo', platform, CL.PLATFORM_NAME) },
      })),
    );
    expect(devices.filter((device: { default: boolean }) => device.default)).toHaveLength(1);
  });

  test('fails with advice when there is none, and still prints JSON', async (t) => {
    needs(t, 'linux');
    const result = await cl4ts(['devices', '--json'], { OCL_ICD_VENDORS: '', OPENCL_VENDOR_PATH: folderWith({}) });
    expect(result).toMatchObject({ status: 1, stdout: '[]\n', stderr: expect.stringContaining('cl4ts setup') });
  });

  test('lists the devices, and fails, when CL4TS_DEVICE fits none', async () => {
    const { status, stdout, stderr } = await cl4ts(['devices'], { CL4TS_DEVICE: 'abacus' });
    expect(status).toBe(1);
    expect(stdout).toContain(`  0  ${nameOf(handles()[0]!)}`);
    expect(stderr).toContain('CL4TS_DEVICE=abacus');
  });
});

describe.concurrent('cl4ts doctor', () => {
  /** The .icd files of the drivers that work here. */
  function workingDrivers(): Record<string, string> {
    const folder = process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors';
    return Object.fromEntries(readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
  }

  test('runs a kernel on each device', async () => {
    const stdout = outputOf(await cl4ts(['doctor']));
    expect(stdout.match(/^ok +Device \d.*ran a kernel$/gm)).toHaveLength(handles().length);
    expect(stdout).toMatch(/^ok +Loader: .*OpenCL/m);
  });

  test("names a driver whose library is missing, and gives this system's install command alone", async (t) => {
    needs(t, 'linux');
    const folder = folderWith({ 'gone.icd': 'libgone.so\n', 'os-release': 'ID=fedora' });
    const env = { OCL_ICD_VENDORS: '', OPENCL_VENDOR_PATH: folder, CL4TS_OS_RELEASE: join(folder, 'os-release') };
    const { status, stdout, stderr } = await cl4ts(['doctor'], env);
    expect(status).toBe(1);
    expect(stdout).toMatch(/gone\.icd:\n.*libgone\.so: .*cannot open shared object/);
    expect(stderr).toContain('warning above');
    expect(stderr).toContain('sudo dnf install ocl-icd pocl');
    expect(stdout + stderr).not.toContain('apt-get');
  });

  test('blames a variable that hides the drivers, and advises no install', async (t) => {
    needs(t, 'linux');
    const { stdout, stderr } = await cl4ts(['doctor'], { OCL_ICD_VENDORS: folderWith({}) });
    expect(stderr).toContain('Correct OCL_ICD_VENDORS');
    expect(stdout + stderr).not.toMatch(/sudo|cl4ts setup|warning above/);
  });

  test('names the one driver that crashes', async (t) => {
    needs(t, 'linux', 'cc');
    const crashing = await sharedLibrary('__attribute__((constructor)) void start(void) { __builtin_trap(); }');
    const folder = folderWith({ ...workingDrivers(), 'crashing.icd': `${crashing}\n` });
    const { status, stdout } = await cl4ts(['doctor'], { OCL_ICD_VENDORS: folder });
    expect(status).toBe(1);
    expect(stdout).toMatch(/crashing\.icd:\n.*ended with SIG/);
    expect(stdout).toMatch(/^ok +Driver .*\d devices?$/m);
  });

  test('fails on a device whose kernels do nothing', async (t) => {
    needs(t, 'layer');
    const result = await cl4ts(['doctor'], layerEnv({ noop: true }));
    expect(result).toMatchObject({ status: 1, stdout: expect.stringMatching(/FAIL +Device 0.*\n.*3 \* 1 as 1\./) });
  });

  test.for([
    ['CL4TS_LIBRARY', '/no/such.so'],
    ['CL4TS_DEVICE', 'abacus'],
  ])('blames a wrong %s', async ([name, value]) => {
    const result = await cl4ts(['doctor'], { [name!]: value });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(`Correct ${name}`) });
  });
});

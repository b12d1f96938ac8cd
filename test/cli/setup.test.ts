import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { installAdvice } from '../../src/errors/install-advice.js';
import { needs } from '../support/capabilities.js';
import { cliPath, outputOf, runFolder, runProcess } from '../support/child.js';
import { cl4ts, sharedLibrary } from './command.js';

const SYSTEM_VENDORS = process.env.OCL_ICD_VENDORS ?? '/etc/OpenCL/vendors';
const DEBIAN = ['apt-get update', 'apt-get install -y ocl-icd-libopencl1 pocl-opencl-icd'];

/** A machine with no driver. Its PATH has only fake package managers, which log and then run `effect`. */
function bareMachine(osRelease: string, effect = `/bin/cp "${SYSTEM_VENDORS}"/*.icd "$OPENCL_VENDOR_PATH"`) {
  const folder = mkdtempSync(join(runFolder, 'machine é '));
  const [bin, vendors, release, log] = ['bin', 'vendors', 'os-release', 'log'].map((name) => join(folder, name));
  mkdirSync(bin!);
  mkdirSync(vendors!);
  writeFileSync(release!, osRelease);
  writeFileSync(join(bin!, 'sudo'), '#!/bin/sh\n[ "$1" = -n ] && shift\nexec "$@"\n', { mode: 0o755 });
  writeFileSync(join(bin!, 'apt-get'), `#!/bin/sh\necho "\${0##*/} $*" >> "${log}"\n${effect}\n`, { mode: 0o755 });
  for (const manager of ['dnf', 'pacman', 'zypper']) copyFileSync(join(bin!, 'apt-get'), join(bin!, manager));
  return {
    env: { PATH: bin, OCL_ICD_VENDORS: '', OPENCL_VENDOR_PATH: vendors, CL4TS_OS_RELEASE: release },
    commands: () => (existsSync(log!) ? readFileSync(log!, 'utf8').trim().split('\n') : []),
  };
}

describe.concurrent('cl4ts setup', () => {
  test.for([
    ['Debian', 'ID=debian\n', DEBIAN],
    ['Mint', 'ID=linuxmint\nID_LIKE="ubuntu debian"\n', DEBIAN],
    ['Fedora, with a BOM and CRLF', '\uFEFFID=fedora\r\nVERSION_ID=42\r\n', ['dnf install -y ocl-icd pocl']],
    ['Manjaro', "ID=manjaro\nID_LIKE='arch'\n", ['pacman -S --needed --noconfirm ocl-icd pocl']],
    ['openSUSE', 'ID="opensuse-leap"\nID_LIKE="suse opensuse"\n', ['zypper install -y libOpenCL1 pocl']],
  ] as const)('says what it installs, and installs it, on %s', async ([, osRelease, expected], t) => {
    needs(t, 'linux');
    const machine = bareMachine(osRelease);
    const stdout = outputOf(await cl4ts(['setup'], machine.env));
    expect(machine.commands()).toEqual(expected);
    for (const command of expected) expect(stdout).toContain(command);
    expect(stdout).toContain('OpenCL device: ');
  });

  test('installs nothing when there is a device', async (t) => {
    needs(t, 'linux');
    const machine = bareMachine('ID=debian');
    const stdout = outputOf(await cl4ts(['setup'], { ...machine.env, OCL_ICD_VENDORS: SYSTEM_VENDORS }));
    expect(stdout).toContain('OpenCL device: ');
    expect(machine.commands()).toEqual([]);
  });

  test.for([
    ['with --check', 'ID=debian', ['--check'], {}, 'sudo apt-get install'],
    ['on an unknown distribution', 'ID=gentoo', [], {}, 'sudo pacman'],
    ['when drivers are hidden', 'ID=debian', [], { OCL_ICD_VENDORS: '/no/such' }, 'Correct OCL_ICD_VENDORS'],
    ['when CL4TS_LIBRARY is wrong', 'ID=debian', [], { CL4TS_LIBRARY: '/no/such.so' }, 'CL4TS_LIBRARY (/no/such.so)'],
  ] as const)('only advises %s', async ([, osRelease, args, env, advice], t) => {
    needs(t, 'linux');
    const machine = bareMachine(osRelease);
    const result = await cl4ts(['setup', ...args], { ...machine.env, ...env });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(advice) });
    expect(machine.commands()).toEqual([]);
  });

  test.for([
    ['the package manager fails', 'exit 100', 'pocl-opencl-icd` ended with status 100'],
    ['no device appears', 'true', 'still no OpenCL device'],
  ])('fails when %s', async ([, effect, message], t) => {
    needs(t, 'linux');
    const result = await cl4ts(['setup'], bareMachine('ID=debian', effect).env);
    expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining(message!) });
  });

  test.for([
    ['no', 'n\n', []],
    ['the end of input', '\x04', []],
    ['yes', 'y\n', DEBIAN],
  ] as const)('asks first on a terminal, and obeys %s', async ([, input, expected], t) => {
    needs(t, 'linux', 'tool:script');
    const {
      env: { PATH, ...env },
      commands,
    } = bareMachine('ID=debian');
    const { stdout } = await runProcess('script', ['-qec', 'PATH="$FAKES" "$NODE" "$CLI" setup', '/dev/null'], {
      env: { ...env, SHELL: '/bin/sh', FAKES: PATH, NODE: process.execPath, CLI: cliPath },
      input,
      timeoutMs: 20_000,
    });
    expect(stdout).toContain('Continue?');
    expect(commands()).toEqual(expected);
  });

  test('survives a driver that crashes', async (t) => {
    needs(t, 'linux', 'cc');
    const driver = await sharedLibrary('int clGetPlatformIDs(void) { __builtin_trap(); }');
    const result = await cl4ts(['setup', '--check'], { CL4TS_LIBRARY: driver });
    expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/ended with SIG\w+.*broken/) });
  });
});

test('the advice suits the operating system', () => {
  vi.stubEnv('OCL_ICD_VENDORS', '');
  expect(installAdvice('darwin')).toContain('macOS includes OpenCL');
  expect(installAdvice('win32')).toContain('graphics driver');
  expect(installAdvice('linux')).toContain('sudo apt-get install ocl-icd-libopencl1 pocl-opencl-icd');
});

test.concurrent.for([
  [[], 0, /^ {2}setup /m],
  [['--help'], 0, /^ {2}setup /m],
  [['setup', '--help'], 0, /--check/],
  [['devices', '-h'], 0, /--json/],
  [['doctor', '--help'], 0, /Usage: cl4ts doctor/],
  [['build', '--help'], 0, /-D, --define NAME/],
  [['help', 'build'], 0, /Usage: cl4ts build/],
  [['--version'], 0, /^\d+\.\d+\.\d+\n$/],
  [['build'], 2, /takes one FILE.cl, but got 0/],
  [['setpu'], 2, /unknown command 'setpu'/],
  [['setup', '--chek'], 2, /Unknown option '--chek'/],
  [['setup', 'now'], 2, /Unexpected argument 'now'/],
] as const)('cl4ts %j explains its usage', async ([args, status, message]) => {
  const result = await cl4ts([...args]);
  expect(result.status).toBe(status);
  expect(status === 0 ? result.stdout : result.stderr).toMatch(message);
});

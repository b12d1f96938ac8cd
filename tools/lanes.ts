// The drivers and runtimes that the suite and the benchmark run on, none of which needs a GPU.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { inChild } from '../src/cli/child.js';

export interface Lane {
  /** Matches 'platform name, platform version' of every device that the lane may find. */
  driver: RegExp;
  /** Installs what is missing, and returns the variables that select the lane. */
  install(): Record<string, string>;
  /** The Node to run, where it is not this one. */
  node?(): string;
  /** The test files that it runs, where that is not all that a driver can change. */
  tests?: readonly string[];
}

const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'cl4ts-lanes');

/** Installs conda-forge packages into a folder of their own in the user's cache, once, and returns the folder. */
export function condaPrefix(name: string, packages: readonly string[]): string {
  const prefix = join(CACHE, `${name}-${createHash('sha256').update(packages.join()).digest('hex').slice(0, 8)}`);
  const complete = join(prefix, '.complete');
  if (existsSync(complete)) return prefix;
  console.error(`Installing ${packages.join(' ')} into ${prefix}`);
  rmSync(prefix, { recursive: true, force: true });
  const create = ['create', '--quiet', '--yes', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  try {
    execFileSync('micromamba', [...create, ...packages], { stdio: ['ignore', 'ignore', 'inherit'] });
  } catch (cause) {
    throw new Error(`Could not install ${packages.join(' ')}. This needs micromamba on PATH.`, { cause });
  }
  writeFileSync(complete, '');
  return prefix;
}

/** Hides every driver but one from the loader. */
function onlyDriver(name: string, library: string): Record<string, string> {
  const vendors = join(CACHE, `${name}-vendors`);
  const icd = join(vendors, `${name}.icd`);
  mkdirSync(vendors, { recursive: true });
  // Written in place, never emptied: another process may be reading it.
  writeFileSync(icd, `${library}\n`, { flag: existsSync(icd) ? 'r+' : 'w' });
  return { OCL_ICD_VENDORS: vendors };
}

const condaDriver = (prefix: string): Record<string, string> => ({
  OCL_ICD_VENDORS: join(prefix, 'etc/OpenCL/vendors'),
});

/** The folder of Bun and Deno. */
const otherRuntimes = (): string => join(condaPrefix('runtimes', ['bun=1.3', 'deno=2']), 'bin');

/** Debian's pocl-opencl-icd. */
const pocl3: Lane = { driver: /PoCL 3\./, install: () => onlyDriver('pocl3', 'libpocl.so.2') };

export const lanes = {
  pocl3,
  pocl7: {
    driver: /PoCL 7\.1/,
    install: () => ({ ...condaDriver(condaPrefix('pocl7', ['pocl-cpu=7.1'])), POCL_DEVICES: 'cpu cpu' }),
  },
  intel: {
    driver: /^Intel/,
    install() {
      const prefix = condaPrefix('intel', ['intel-opencl-rt=2026.2']);
      // Its TBB needs a newer C++ library than the system's, which Node would otherwise load first.
      return { ...condaDriver(prefix), LD_PRELOAD: join(prefix, 'lib/libstdc++.so.6') };
    },
  },
  /** Debian's oclgrind. */
  oclgrind: { driver: /^Oclgrind/, install: () => onlyDriver('oclgrind', '/usr/lib/oclgrind/liboclgrind-rt-icd.so') },
  node24: {
    ...pocl3,
    install: () => ({ ...pocl3.install(), PATH: `${process.env.PATH}${delimiter}${otherRuntimes()}` }),
    node: () => join(condaPrefix('node24', ['nodejs=24']), 'bin/node'),
    // Native `using`, garbage collection, detaching, Float16Array, the event loop, workers and the exit.
    tests: [
      'test/{consumers,errors,process}/*.test.ts',
      'test/elements/layout.test.ts',
      'test/execution/events.test.ts',
      'test/memory/{mapping,staging.host}.test.ts',
      'test/ownership/{leaks.host,under-layer}.test.ts',
    ],
  },
  /** The tests start its servers themselves, in a network namespace. PoCL 7.1 hangs while it connects to one. */
  remote: {
    driver: /PoCL 6\.0/,
    install() {
      const prefix = condaPrefix('remote', ['pocl-cpu=6.0', 'pocl-remote=6.0']);
      return { ...condaDriver(prefix), CL4TS_POCLD: join(prefix, 'bin/pocld') };
    },
    tests: ['test/remote/*.test.ts'],
  },
} satisfies Record<string, Lane>;

export type LaneName = keyof typeof lanes;

/** Throws unless there is a device under `env`, and every device belongs to the lane's driver. */
export async function verifyLane(name: LaneName, env: NodeJS.ProcessEnv, node?: string): Promise<void> {
  const { driver } = lanes[name];
  const { devices } = await inChild('survey', [], { env, execPath: node });
  const found = devices.map((device) => `${device.platform}, ${device.platformVersion}`);
  if (found.length > 0 && found.every((description) => driver.test(description))) return;
  throw new Error(`Lane ${name} needs a driver matching ${driver}, and found ${found.join('; ') || 'no device'}.`);
}

/** Installs a lane on demand and verifies it. Returns the whole environment, and the Node, for a process on it. */
export async function prepareLane(name: LaneName): Promise<{ env: NodeJS.ProcessEnv; node: string }> {
  const lane: Lane = lanes[name];
  const node = lane.node?.() ?? process.execPath;
  const env = { ...process.env, ...lane.install() };
  env.PATH = `${dirname(node)}${delimiter}${env.PATH}`;
  await verifyLane(name, env, node);
  return { env, node };
}

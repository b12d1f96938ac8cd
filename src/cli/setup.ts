import { spawnSync } from 'node:child_process';
import { createInterface } from 'node:readline';
import { installAdvice, overrideAdvice, type Distribution } from '../errors/install-advice.js';
import type { Command } from './command.js';
import { inChild } from './child.js';
import { thisDistribution } from './distribution.js';

/** Prints the devices, and says whether there are any. */
async function reportDevices(): Promise<boolean> {
  const { devices } = await inChild('survey', []);
  for (const { name, platform } of devices) console.log(`OpenCL device: ${name} (${platform})`);
  return devices.length > 0;
}

/** Enter alone means yes; Ctrl-C and the end of input mean no. */
async function confirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: 'Continue? [Y/n] ' });
  terminal.prompt();
  const answer = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return !answer.done && /^(y|yes|)$/i.test(answer.value.trim());
}

/** Runs a command on this terminal, and says how it failed if it did. */
function failureOf(command: readonly string[]): string | undefined {
  const { error, status, signal } = spawnSync(command[0]!, command.slice(1), { stdio: 'inherit' });
  if (status === 0) return undefined;
  const cause = error ? `could not start (${error.message})` : `ended with ${signal ?? `status ${status}`}`;
  return `\`${command.join(' ')}\` ${cause}.`;
}

async function installDriver({ refresh, install, assumeYes, packages }: Distribution): Promise<void> {
  // Off a terminal nobody can type a password, so sudo must fail rather than wait for one.
  const sudo = process.getuid?.() === 0 ? [] : process.stdin.isTTY ? ['sudo'] : ['sudo', '-n'];
  const refreshing = refresh && [...sudo, ...refresh];
  const installing = [...sudo, ...install, assumeYes, ...packages];
  console.log('No OpenCL device was found. This installs the OpenCL loader and PoCL, a driver that runs on the CPU:');
  for (const command of [refreshing, installing]) if (command) console.log(`  ${command.join(' ')}`);
  if (process.stdin.isTTY && !(await confirmed())) throw new Error('Nothing was installed.');

  // One unreachable source fails a refresh, and the packages may well come from another.
  const stale = refreshing && failureOf(refreshing);
  if (stale) console.error(stale);
  const failure = failureOf(installing);
  if (failure) throw new Error(`${failure} Run the commands above as root, then try again.`);
}

/** `cl4ts setup`, which `npm start` and `npm test` also run. */
export const setup: Command = {
  summary: 'Install the OpenCL loader and a CPU driver, unless a device is found',
  options: { check: { type: 'boolean', description: 'Install nothing; exit with status 1 if there is no device' } },
  async run({ check }) {
    if (await reportDevices()) return 0;
    const distribution = thisDistribution();
    if (check || !distribution || overrideAdvice())
      throw new Error(`No OpenCL device was found.\n${installAdvice(process.platform, distribution)}`);
    await installDriver(distribution);
    if (await reportDevices()) return 0;
    throw new Error('The packages are installed, but there is still no OpenCL device.');
  },
};

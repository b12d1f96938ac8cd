import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { installAdvice, SYSTEM_VENDORS } from '../errors/install-advice.js';
import type { Command } from './command.js';
import { inChild } from './child.js';
import { thisDistribution } from './distribution.js';
import { indented, messageOf } from './text.js';

/** The variables that decide which devices a program sees. */
const VARIABLES = [
  'CL4TS_LIBRARY',
  'CL4TS_DEVICE',
  'OCL_ICD_VENDORS',
  'OCL_ICD_FILENAMES',
  'OPENCL_VENDOR_PATH',
  'OPENCL_LAYERS',
];

/** Prints how one check went, and says whether it passed. */
async function examine(subject: string, check: () => Promise<string>, onFailure = 'FAIL'): Promise<boolean> {
  try {
    const finding = await check();
    console.log(`ok    ${subject}: ${finding}`);
    return true;
  } catch (error) {
    console.log(`${onFailure}  ${subject}:\n${indented(messageOf(error), 8)}`);
    return false;
  }
}

/** The .icd files that register drivers with a Linux loader. */
function driverFiles(): string[] {
  const folder = process.env.OCL_ICD_VENDORS || process.env.OPENCL_VENDOR_PATH || SYSTEM_VENDORS;
  if (process.platform !== 'linux' || process.env.CL4TS_LIBRARY) return [];
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder).flatMap((name) => (name.endsWith('.icd') ? [join(folder, name)] : []));
}

/** Loads one driver with the others hidden, so that a fault has a name. */
async function tryDriver(file: string): Promise<string> {
  const library = readFileSync(file, 'utf8').trim();
  const alone = mkdtempSync(join(tmpdir(), 'cl4ts-doctor-'));
  try {
    copyFileSync(file, join(alone, basename(file)));
    const { length } = (await inChild('survey', [], { env: { ...process.env, OCL_ICD_VENDORS: alone } })).devices;
    if (length > 0) return `${library}, ${length} device${length === 1 ? '' : 's'}`;
  } finally {
    rmSync(alone, { recursive: true });
  }
  await inChild('open', [library]).catch((error: unknown) => {
    throw new Error(`${library}: ${messageOf(error)}`);
  });
  throw new Error(`${library} loads, but lists no device.`);
}

const advice = (): string => installAdvice(process.platform, thisDistribution());

/** Runs the checks, and returns what to do about the first kind that failed. */
async function diagnose(): Promise<string | undefined> {
  if (!(await examine('Loader', () => inChild('loader', [])))) return `OpenCL cannot be loaded.\n${advice()}`;
  // A driver for hardware that is not there does no harm, so these only explain what follows.
  let repair = '';
  for (const file of driverFiles()) {
    if (!(await examine(`Driver ${file}`, () => tryDriver(file), 'warn')))
      repair = ' Repair or remove each driver that has a warning above.';
  }

  const survey = inChild('survey', []);
  const listed = await examine('Devices', async () => {
    const { devices, problem } = await survey;
    if (devices.length === 0) throw new Error(problem!.replace(installAdvice(), '').trim());
    return `${devices.length} found`;
  });
  if (!listed) return `No device can be used.${repair}\n${advice()}`;

  const { devices, problem } = await survey;
  let working = 0;
  for (const [index, { name, platform }] of devices.entries()) {
    const trial = (): Promise<string> => inChild('trial', [index]).then(() => 'built and ran a kernel');
    if (await examine(`Device ${index}, ${name} (${platform})`, trial)) working++;
  }
  if (working === 0) return `No device ran a kernel. Reinstall or update the driver.\n${advice()}`;
  if (working < devices.length) return 'Update the driver of each failing device, or choose another with CL4TS_DEVICE.';
  return problem && `${problem}\nCorrect CL4TS_DEVICE, or unset it.`;
}

/** `cl4ts doctor`. */
export const doctor: Command = {
  summary: 'Check the loader and the drivers, and run a kernel on each device',
  options: {},
  async run() {
    console.log(`Node ${process.version} on ${process.platform} ${process.arch}`);
    for (const name of VARIABLES) if (process.env[name]) console.log(`${name}=${process.env[name]}`);
    console.log();
    const remedy = await diagnose();
    console.log();
    if (remedy) throw new Error(remedy);
    console.log('OpenCL works.');
    return 0;
  },
};

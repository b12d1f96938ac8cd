import { columns } from '../errors/columns.js';
import { describeBytes } from '../errors/describe.js';
import type { Command } from './command.js';
import { inChild } from './child.js';
import type { FoundDevice, Survey } from './tasks.js';

function table(found: readonly FoundDevice[]): string {
  const rows = found.map((device, index) => [
    `${device.default ? '*' : ' '} ${index}`,
    device.name,
    device.type,
    String(Number(device.estimatedTflops.toPrecision(3))),
    describeBytes(device.memoryBytes),
    device.fp64 ? 'yes' : 'no',
    device.fp16 ? 'yes' : 'no',
    `${device.platform} ${device.driverVersion}`,
  ]);
  const heading = ['  #', 'Device', 'Type', 'TFLOPs', 'Memory', 'fp64', 'fp16', 'Driver'];
  const legend = '* is the default, which CL4TS_DEVICE overrides. TFLOPs are an estimate of the peak.';
  return `${columns([heading, ...rows])}\n\n${legend}`;
}

function statusOf({ problem }: Survey<unknown>): number {
  if (problem) throw new Error(problem);
  return 0;
}

/** `cl4ts devices`. */
export const devices: Command = {
  summary: 'List the OpenCL devices',
  options: { json: { type: 'boolean', description: 'Print an array of the devices with all their queries' } },
  async run({ json }) {
    if (json) {
      const described = await inChild('describe', []);
      console.log(JSON.stringify(described.devices, undefined, 2));
      return statusOf(described);
    }
    const survey = await inChild('survey', []);
    if (survey.devices.length > 0) console.log(table(survey.devices));
    return statusOf(survey);
  },
};

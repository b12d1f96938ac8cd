import { InvalidDevicePartitionCount, InvalidValue } from '../errors/generated/codes.js';
import { Unsupported } from '../errors/misuse.js';
import { checkOptions, list, oneOf } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import { cl } from '../raw/commands.js';
import { type AffinityDomain, affinityDomains, partitionProperties } from '../raw/generated/enums.js';
import { sizeArray } from '../raw/pointers.js';
import { DeviceState } from './device-state.js';
import { listHandles } from './discovery.js';

/** How to split a device: into as many parts of `equally` compute units as fit, by their counts, or by what they share. */
export type Partition =
  | { readonly equally: number }
  | { readonly counts: readonly number[] }
  | { readonly affinity: AffinityDomain };

const CALL = 'clCreateSubDevices';

function schemeValues(device: DeviceState, how: Partition): number[] {
  const units = device.info.maxComputeUnits;
  const tooMany = `${device.toString()} has only ${units} compute units.`;
  if ('equally' in how) {
    if (whole(how.equally, 'equally', CALL, InvalidValue, 1) > units) throw new InvalidValue(tooMany, CALL);
    return [how.equally];
  }
  if ('affinity' in how) return [oneOf(affinityDomains, how.affinity, 'affinity')];
  const counts = list(how.counts, 'counts').map((count) =>
    whole(count, 'A count', CALL, InvalidDevicePartitionCount, 1),
  );
  if (counts.length === 0) throw new InvalidDevicePartitionCount('counts is empty.', CALL);
  if (counts.reduce((sum, count) => sum + count) > units) throw new InvalidDevicePartitionCount(tooMany, CALL);
  return [...counts, 0];
}

/** New sub-devices, each holding one reference. */
export function partitionDevice(device: DeviceState, how: Partition): DeviceState[] {
  checkOptions(how, ['equally', 'counts', 'affinity'], 'device.partition');
  if (Object.keys(how).length !== 1) throw new TypeError('device.partition takes one of equally, counts and affinity.');
  device.require({ version: 120 }, CALL);
  const { info } = device;
  const name = 'equally' in how ? 'equally' : 'affinity' in how ? 'by_affinity_domain' : 'by_counts';
  if (![...info.partitionProperties].includes(name)) {
    throw new Unsupported(`${device.toString()} cannot be partitioned ${name.replaceAll('_', ' ')}.`, CALL);
  }
  const values = schemeValues(device, how);
  if ('affinity' in how && !info.partitionAffinityDomain.has(how.affinity)) {
    throw new Unsupported(`${device.toString()} has no affinity domain '${how.affinity}'.`, CALL);
  }
  const properties = sizeArray([partitionProperties[name], ...values, 0]);
  return listHandles(CALL, (capacity, handles, count) =>
    cl.clCreateSubDevices(device.handle, properties, capacity, handles, count),
  ).map((handle) => new DeviceState(handle, device));
}

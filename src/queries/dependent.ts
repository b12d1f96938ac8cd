// Queries that take more than asking the driver once.
import { InvalidValue } from '../errors/generated/codes.js';
import { CL } from '../raw/generated/constants.js';
import { parseVersion, type Version } from '../raw/version.js';
import { bool, text, ulong } from './formats.js';
import { askDriver, queriesOf, type Query } from './query.js';

const device = queriesOf('clGetDeviceInfo');
const platform = queriesOf('clGetPlatformInfo');
const queue = queriesOf('clGetCommandQueueInfo');

/** Before 3.0 the version exists only as text. This never gates, because gating is built on it. */
export function numericVersion(handle: bigint, q: Query<Version>): Version {
  const asText = q.call === 'clGetDeviceInfo' ? device('DEVICE_VERSION', text) : platform('PLATFORM_VERSION', text);
  const parsed = parseVersion(askDriver(handle, asText)) ?? { major: 1, minor: 0, patch: 0 };
  return parsed.major >= 3 ? askDriver(handle, q) : Object.freeze(parsed);
}

/** The LUID and node mask hold nothing unless the LUID is valid. */
export function ifLuidValid<T>(handle: bigint, q: Query<T>): T | undefined {
  return askDriver(handle, device('DEVICE_LUID_VALID', bool)) ? askDriver(handle, q) : undefined;
}

/** It is an error to ask a host queue for its size. */
export function ifOnDevice<T>(handle: bigint, q: Query<T>): T | undefined {
  return askDriver(handle, queue('QUEUE_PROPERTIES', ulong)) & CL.QUEUE_ON_DEVICE ? askDriver(handle, q) : undefined;
}

/** Where a device has no default queue, a driver may answer with an error instead of NULL. */
export function nullIfInvalid(handle: bigint, q: Query<bigint | null>): bigint | null {
  try {
    return askDriver(handle, q);
  } catch (error) {
    if (error instanceof InvalidValue) return null;
    throw error;
  }
}

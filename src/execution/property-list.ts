import { InvalidProperty } from '../errors/generated/codes.js';
import { list } from '../errors/options.js';
import { whole } from '../errors/ranges.js';

/** Names and values in turn, as in C, such as `[CL.CONTEXT_INTEROP_USER_SYNC, 1]`. The closing 0 may be left out. */
export type PropertyList = readonly (number | bigint)[];

/** The checked entries of a property list, without its closing 0. */
export function propertyEntries(properties: PropertyList | undefined, call: string): bigint[] {
  if (properties === undefined) return [];
  const entries = list(properties, 'properties').map((entry) =>
    typeof entry === 'bigint' ? entry : BigInt(whole(entry, 'A property', call, InvalidProperty)),
  );
  if (entries.length % 2 === 1 && entries.pop() !== 0n) {
    throw new InvalidProperty('properties must hold a value after each name.', call);
  }
  if (entries.some((entry, index) => BigInt.asUintN(64, entry) !== entry || (index % 2 === 0 && entry === 0n))) {
    throw new InvalidProperty('A property must fit in 64 bits, and its name cannot be 0.', call);
  }
  if (new Set(propertyNames(entries)).size < entries.length / 2)
    throw new InvalidProperty('properties names one property twice.', call);
  return entries;
}

/** The names among checked entries. */
export function propertyNames(entries: readonly bigint[]): bigint[] {
  return entries.filter((_, index) => index % 2 === 0);
}

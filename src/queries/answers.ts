import type { ChannelOrder, ChannelType, PartitionProperty } from '../raw/generated/enums.js';
import type { Version } from '../raw/version.js';

/** An extension, language, feature or built-in kernel, with its version. */
export interface NamedVersion {
  /** What has the version, such as 'cl_khr_fp64'. */
  readonly name: string;
  /** The version that the driver implements. */
  readonly version: Version;
}

/** How the pixels of an image are stored. */
export interface ImageFormat {
  /** Which channels a pixel has, in memory order. */
  readonly channelOrder: ChannelOrder;
  /** How each channel is stored. */
  readonly channelType: ChannelType;
}

/** How a sub-device was split from its parent. */
export interface Partition {
  /** The way of splitting. */
  readonly property: PartitionProperty;
  /** Its arguments: counts of compute units, or one value of `affinityDomains`. */
  readonly values: readonly number[];
}

/** A device's address on the PCI bus. */
export interface PciBusInfo {
  /** The PCI domain, or segment. */
  readonly domain: number;
  /** The bus within the domain. */
  readonly bus: number;
  /** The slot on the bus. */
  readonly device: number;
  /** The function within the slot. */
  readonly function: number;
}

/** Which integer dot products run faster than the same sum written by hand. */
export interface DotProductAcceleration {
  /** Of two signed vectors. */
  readonly signed: boolean;
  /** Of two unsigned vectors. */
  readonly unsigned: boolean;
  /** Of a signed and an unsigned vector. */
  readonly mixedSignedness: boolean;
  /** Of two signed vectors, with a saturating add. */
  readonly accumulatingSaturatingSigned: boolean;
  /** Of two unsigned vectors, with a saturating add. */
  readonly accumulatingSaturatingUnsigned: boolean;
  /** Of a signed and an unsigned vector, with a saturating add. */
  readonly accumulatingSaturatingMixedSignedness: boolean;
}

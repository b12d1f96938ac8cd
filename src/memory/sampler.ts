import { created, status } from '../errors/check.js';
import { InvalidValue } from '../errors/generated/codes.js';
import { checkOptions, flag, oneOf } from '../errors/options.js';
import { claimMember, ContextMember, contextOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { Context } from '../execution/context.js';
import { Operand } from '../execution/operand.js';
import type { Claim } from '../ownership/foreign.js';
import type { Counter } from '../ownership/resource.js';
import { defineQueries, type SamplerInfo, samplerQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { type AddressingMode, addressingModes, type FilterMode, filterModes } from '../raw/generated/enums.js';
import { requireImages } from './image-format.js';

/** The options of `Sampler.create`. */
export interface SamplerOptions {
  /** Whether coordinates run from 0 to 1, and not in pixels; by default false. */
  readonly normalized?: boolean;
  /** What lies beyond the edge; by default `'clamp_to_edge'`. The repeating modes need `normalized`. */
  readonly addressing?: AddressingMode;
  /** By default `'nearest'`. */
  readonly filter?: FilterMode;
}

const samplerCounter: Counter = {
  noun: 'Sampler',
  retain: (handle) => cl.clRetainSampler(handle),
  release: (handle) => cl.clReleaseSampler(handle),
  count: (handle) => ask(handle, samplerQueries.referenceCount),
};

class SamplerState extends Operand {
  constructor(handle: bigint, context: ContextState) {
    super('Sampler', handle, samplerCounter, context, 0);
  }

  // A driver may read a sampler when the kernel runs, without having retained it.
  protected override linger(): void {
    this.outlastCommands();
  }
}

function claimSampler(context: ContextState, handle: bigint, claim: Claim): Sampler {
  const foreign = { kind: 'Sampler', counter: samplerCounter, study: () => () => new SamplerState(handle, context) };
  return new Sampler(claimMember(context, handle, claim, samplerQueries.context, foreign));
}

export interface Sampler extends SamplerInfo {}

/** How a kernel reads an image: its coordinates, its edges and its filtering. */
export class Sampler extends ContextMember<Operand> {
  /** The name of the class. */
  declare readonly kind: 'Sampler';

  /** A new sampler. You own it. */
  static create(ctx: Context, options: SamplerOptions = {}): Sampler {
    const context = contextOf(ctx);
    checkOptions(options, ['normalized', 'addressing', 'filter'], 'Sampler.create');
    const { addressing = 'clamp_to_edge', filter = 'nearest' } = options;
    const normalized = Number(flag(options.normalized, 'normalized'));
    const modes = [oneOf(addressingModes, addressing, 'addressing'), oneOf(filterModes, filter, 'filter')] as const;
    const listed = context.meets({ version: 200 });
    const call = listed ? 'clCreateSamplerWithProperties' : 'clCreateSampler';
    if (addressing.endsWith('repeat') && !normalized)
      throw new InvalidValue(`'${addressing}' needs { normalized: true }.`, call);
    requireImages(context, call);
    const properties = [
      CL.SAMPLER_NORMALIZED_COORDS,
      normalized,
      CL.SAMPLER_ADDRESSING_MODE,
      modes[0],
      CL.SAMPLER_FILTER_MODE,
      modes[1],
      0,
    ];
    const handle = listed
      ? cl.clCreateSamplerWithProperties(context.handle, BigUint64Array.from(properties, BigInt), status)
      : cl.clCreateSampler(context.handle, normalized, ...modes, status);
    return new Sampler(new SamplerState(created(handle, call, context), context));
  }

  /** Wraps a foreign `cl_sampler`, adding a reference. You own the result. */
  static fromHandle(ctx: Context, handle: bigint): Sampler {
    return claimSampler(contextOf(ctx), handle, 'retain');
  }

  /** Wraps a foreign `cl_sampler`, taking over your reference unless it throws. You own the result. */
  static adopt(ctx: Context, handle: bigint): Sampler {
    return claimSampler(contextOf(ctx), handle, 'adopt');
  }

  /** @internal */
  protected summary(): object {
    return { normalized: this.normalizedCoords, addressing: this.addressingMode, filter: this.filterMode };
  }
}

defineQueries(Sampler.prototype, samplerQueries);

import { key } from './names.js';
import { describeOrigin, type Registry } from './registry.js';

/** A constant's value as TypeScript: a number where that is exact, and a bigint otherwise. */
export function literal(value: bigint | number): string {
  if (typeof value === 'number') return String(value);
  const digits = value >= 0x1000 ? `0x${value.toString(16)}` : String(value);
  return Number.isSafeInteger(Number(value)) ? digits : `${digits}n`;
}

export function emitConstants({ constants }: Registry): string {
  const members = [...constants.values()].map((constant) => {
    const origin = describeOrigin(constant);
    return `  ${key(constant.name.replace(/^CL_/, ''))}: ${literal(constant.value)},${origin && ` // ${origin}`}`;
  });
  return `
/** Every constant of OpenCL and its extensions, without the \`CL_\` prefix. Integers past 2^53 are bigint. */
export const CL = {
${members.join('\n')}
} as const;`;
}

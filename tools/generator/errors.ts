import { ERROR_FAMILIES } from './error-table.js';
import { pascalCase, quote } from './names.js';
import { describeOrigin, lookUp, type Constant, type Registry } from './registry.js';

/** The names of each error code, from -1 down. Where there are two, Khronos's comes first. */
function errorCodes({ constants }: Registry): [Constant, ...Constant[]][] {
  const errors = [...constants.values()].filter(({ isError }) => isError);
  const isKhr = ({ name }: Constant): number => Number(name.endsWith('_KHR'));
  errors.sort((a, b) => Number(b.value) - Number(a.value) || isKhr(b) - isKhr(a));
  return [...new Set(errors.map(({ value }) => value))].map(
    (code) => errors.filter(({ value }) => value === code) as [Constant, ...Constant[]],
  );
}

const className = ({ name }: Constant): string => pascalCase(name.slice('CL_'.length));

export function emitErrorNames(registry: Registry): string {
  return `
/** The C name of each error code. */
export const errorNames: Readonly<Record<number, string | undefined>> = {
${errorCodes(registry)
  .map(([{ name, value }]) => `  '${value}': '${name}',`)
  .join('\n')}
};`;
}

export function emitErrorClasses(registry: Registry): string {
  const known = new Map(
    Object.entries(ERROR_FAMILIES).flatMap(([family, errors]) =>
      Object.entries(errors).map(([name, advice]) => [lookUp(registry.constants, `CL_${name}`), { family, advice }]),
    ),
  );
  const codes = errorCodes(registry);
  const classes = codes.map(([error, ...aliases]) => {
    if (error.version !== undefined && !known.has(error)) throw new Error(`Add ${error.name} to ERROR_FAMILIES.`);
    const origin = describeOrigin(error) || 'a vendor extension';
    const { family, advice } = known.get(error) ?? { family: 'CLError', advice: `See the specification of ${origin}.` };
    const otherNames = aliases.map(
      (alias) => `/** \`${alias.name}\` is the same code. */\nexport { ${className(error)} as ${className(alias)} };\n`,
    );
    return `/** \`${error.name}\` (${origin}). ${advice} */
export class ${className(error)} extends ${family} {
  static override readonly code = ${error.value};
  static override readonly codeName = '${error.name}';
  static override readonly advice = ${quote(advice)};
}
${otherNames.join('')}`;
  });
  return `
import { ${Object.keys(ERROR_FAMILIES).sort().join(', ')}, registerErrors } from '../cl-error.js';

${classes.join('\n')}
registerErrors({
${codes.map(([error]) => `  ${className(error)},`).join('\n')}
});`;
}

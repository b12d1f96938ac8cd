import { outputTypes, parseDeclaration, typeCode } from './c-types.js';
import { lookUp, type Registry } from './registry.js';

interface Field {
  readonly name: string;
  readonly cType: string;
  readonly tsType: string;
  /** A `FieldType`, as source text. */
  readonly layout: string;
}

function field(registry: Registry, text: string): Field {
  // The one union, in cl_image_desc, is two names for one pointer. The last is the current one.
  const { name, type, length } = parseDeclaration(/(\w+ \w+); }$/.exec(text)?.[1] ?? text);
  if (length) {
    const bytes = lookUp(registry.constants, length).value;
    return { name, cType: `${type}[${bytes}]`, tsType: 'string', layout: String(bytes) };
  }
  if (registry.structs.has(type)) return { name, cType: type, tsType: type, layout: layout(registry, type) };
  const code = typeCode(registry, type);
  return { name, cType: type, tsType: outputTypes[code], layout: `'${code}'` };
}

function fields(registry: Registry, struct: string): Field[] {
  return lookUp(registry.structs, struct).map((text) => field(registry, text));
}

function layout(registry: Registry, struct: string): string {
  const members = fields(registry, struct).map((member) => `${member.name}: ${member.layout}`);
  return `{ ${members.join(', ')} }`;
}

export function emitStructs(registry: Registry): string {
  const names = [...registry.structs.keys()];
  const interfaces = names.map((struct) => {
    const members = fields(registry, struct).map(
      ({ name, cType, tsType }) => `  /** \`${cType}\` */\n  ${name}: ${tsType};`,
    );
    return `/** The fields of C's \`${struct}\`. */\nexport interface ${struct} {\n${members.join('\n')}\n}\n`;
  });
  return `
import { StructLayout } from '../struct-layout.js';

${interfaces.join('\n')}
/** The layout of every struct of OpenCL and its extensions, by its C name. */
export const structs = {
${names.map((struct) => `  ${struct}: new StructLayout<${struct}>(${layout(registry, struct)}),`).join('\n')}
} as const;`;
}

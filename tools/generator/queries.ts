import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ENUMS } from './enums.js';
import { camelCase, pascalCase } from './names.js';
import { QUERY_GROUPS, type QueryGroup, type QueryNotes } from './query-table.js';
import { answerOf, HANDLE_TYPE } from './query-types.js';
import { lookUp, type Constant, type Registry } from './registry.js';

const CREDIT =
  "// The answers' C types are from the tables of the OpenCL specification (The Khronos Group, CC-BY-4.0).";

interface Row extends QueryNotes {
  readonly constant: Constant;
  readonly key: string;
  readonly doc: string;
  readonly format: string;
  readonly tsType: string;
  readonly version?: string;
}

/** The extension that gives older drivers the same query, under its own name or with a KHR suffix. */
function extensionFor({ constants }: Registry, constant: Constant): string | undefined {
  const twin = constants.get(`${constant.name}_KHR`);
  return constant.extensions[0] ?? (twin?.value === constant.value ? twin.extensions[0] : undefined);
}

function rowsOf(registry: Registry, group: QueryGroup): Row[] {
  const json = new TextDecoder().decode(readFileSync(join(registry.folder, 'query-types.json')));
  const cTypes = new Map(Object.entries(JSON.parse(json) as Record<string, string>));
  const listed = [...Object.keys(group.queries), ...(group.omitted ?? [])].map((name) => `CL_${name}`);
  for (const { name, version, groups } of registry.constants.values()) {
    const inGroup = version !== undefined && groups.some((comment) => comment.split(' ').includes(group.cType));
    if (inGroup && !listed.includes(name)) throw new Error(`Add ${name} to the query table.`);
  }
  return Object.entries(group.queries).map(([name, entry]) => {
    const [doc, notes]: readonly [string, QueryNotes] = typeof entry === 'string' ? [entry, {}] : entry;
    const constant = lookUp(registry.constants, `CL_${name}`);
    const cType = notes.type ?? lookUp(cTypes, constant.name);
    const [format, type] = answerOf(cType);
    const counted = name.endsWith('_REFERENCE_COUNT');
    // Drivers older than 1.1 are not worth a gate: they answer a query they lack with an error.
    const gated = !notes.ungated && (constant.version === undefined || constant.version > '1.1');
    return {
      ...notes,
      constant,
      doc,
      format,
      key: notes.key ?? camelCase(name.replace(group.prefix, '')),
      tsType: notes.optional ? `${type} | undefined` : type,
      varies: notes.varies ?? group.varies ?? counted,
      byHand: notes.byHand ?? (counted || HANDLE_TYPE.test(cType)),
      version: gated && notes.extension === undefined ? constant.version : undefined,
      extension: gated ? (notes.extension ?? extensionFor(registry, constant)) : undefined,
    };
  });
}

function docComment({ doc, constant, version, extension, optional }: Row): string {
  const need = [version && `OpenCL ${version}`, extension].filter(Boolean).join(' or ');
  const gate = need && (optional ? ` \`undefined\` without ${need}.` : ` Needs ${need}.`);
  return `  /** ${doc} (\`${constant.name}\`)${gate} */`;
}

function tableEntry(group: QueryGroup, row: Row): string {
  const need = [
    row.version && `version: ${row.version.replace('.', '')}0`,
    row.extension && `extension: '${row.extension}'`,
  ].filter(Boolean);
  const traits = [
    need.length > 0 && `need: { ${need.join(', ')} }`,
    ...(['varies', 'byHand', 'optional'] as const).map((trait) => row[trait] && `${trait}: true`),
    row.read && `read: dependent.${row.read}`,
  ].filter(Boolean);
  const args = [
    `'${row.constant.name.slice('CL_'.length)}'`,
    row.format,
    traits.length > 0 && `{ ${traits.join(', ')} }`,
  ];
  return `  ${row.key}: ${group.name}${row.optional ? `<${row.tsType}>` : ''}(${args.filter(Boolean).join(', ')}),`;
}

export function emitQueryTables(registry: Registry): string {
  const tables = QUERY_GROUPS.map(
    (group) => `const ${group.name} = queriesOf('${group.call}');
/** The queries of \`${group.call}\`. */
export const ${group.name}Queries = {
${rowsOf(registry, group)
  .map((row) => `${docComment(row)}\n${tableEntry(group, row)}`)
  .join('\n')}
} as const;
`,
  );
  return `${CREDIT}
import * as e from '../../raw/generated/enums.js';
import * as dependent from '../dependent.js';
import * as f from '../formats.js';
import { queriesOf } from '../query.js';

${tables.join('\n')}`;
}

export function emitQueryInterfaces(registry: Registry): string {
  const body = QUERY_GROUPS.filter(({ subject }) => subject !== undefined)
    .map((group) => {
      const members = rowsOf(registry, group)
        .filter(({ byHand }) => !byHand)
        .map((row) => `${docComment(row)}\n  readonly ${row.key}: ${row.tsType};`);
      return `/** What ${group.subject} reports. A query that the driver is too old for throws \`Unsupported\`. */
export interface ${pascalCase(group.name)}Info {
${members.join('\n')}
}
`;
    })
    .join('\n');
  const used = ENUMS.map(({ union }) => union).filter((union) => new RegExp(`[ <]${union}[;>]`).test(body));
  return `${CREDIT}
import type { ${used.sort().join(', ')} } from '../../raw/generated/enums.js';
import type { Version } from '../../raw/version.js';
import type { DotProductAcceleration, ImageFormat, NamedVersion, Partition, PciBusInfo } from '../answers.js';

${body}`;
}

// Writes src/vulkan/generated/: the part of Vulkan that this package names, read from Khronos's vk.xml.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { XMLParser } from 'fast-xml-parser';
import type { Field } from '../src/vulkan/field.js';

type Attribute = 'name' | 'api' | 'category' | 'alias' | 'len' | 'values' | 'value' | 'bitpos' | 'offset' | 'dir';
type Element = { [key in Attribute | 'extnumber' | 'number' | '#text']?: string };
type Declaration = Element | string;
interface Type extends Omit<Element, 'name'> {
  name: string;
  member?: Declaration[];
}
interface Section extends Element {
  require?: { enum?: Element[] }[];
}
interface Registry {
  types: { type: Type[] };
  enums: { enum?: Element[] }[];
  commands: { command: (Element & { proto?: string; param: Declaration[] })[] };
  feature: Section[];
  extensions: { extension: Section[] };
}

const root = new URL('..', import.meta.url);
const registry: Registry = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: '',
  stopNodes: ['*.member', '*.param', '*.proto'],
  isArray: (name, path) =>
    ['member', 'param', 'require', 'enum', 'feature'].includes(name) && !String(path).includes('.type.enum'),
}).parse(readFileSync(process.argv[2] ?? '/usr/share/vulkan/registry/vk.xml')).registry;

const forVulkan = (item: Declaration): boolean => typeof item === 'string' || item.api !== 'vulkansc';
const types = new Map(registry.types.type.filter(forVulkan).map((type) => [type.name, type]));

const constants = new Map<string, string>();
for (const { number, require } of [
  { require: registry.enums } as Section,
  ...registry.feature,
  ...registry.extensions.extension,
]) {
  for (const { name, value, bitpos, offset, extnumber = number, dir = '' } of require?.flatMap(
    (block) => block.enum ?? [],
  ) ?? []) {
    if (offset) constants.set(name!, `${dir}${1e9 + (Number(extnumber) - 1) * 1000 + Number(offset)}`);
    else if (bitpos) constants.set(name!, String(2 ** Number(bitpos)));
    else if (value === '(~0ULL)') constants.set(name!, '0xffffffffffffffffn');
    else if (value)
      constants.set(
        name!,
        value.replace(/^\(~(\d)U\)$/, (_, low: string) => String(~Number(low) >>> 0)),
      );
  }
}

function constant(name: string): string {
  const value = constants.get(name);
  if (value === undefined) throw new Error(`vk.xml has no ${name}.`);
  return value;
}

const structs = new Map<string, { sType: number | undefined; fields: Field[] }>();

/** The name that koffi knows a type by. Meeting a struct adds it to the output, after those it contains. */
function resolve(name: string): string {
  const { category, member = [] } = types.get(name) ?? {};
  if (category === 'handle' || category === 'funcpointer') return 'void *';
  if (category === 'enum') return 'int32_t';
  if (name === 'VkDeviceSize') return 'uint64_t';
  if (category === 'bitmask' || category === 'basetype') return 'uint32_t';
  if (member.length > 0 && !structs.has(name)) {
    // The only unions here are clear values, whose first member is the largest and the one we use.
    const fields = (category === 'union' ? member.slice(0, 1) : member).filter(forVulkan).map(parse);
    const tag = (member[0] as Element).values;
    structs.set(name, { sType: tag ? Number(constant(tag)) : undefined, fields });
  }
  return name;
}

function parse(declaration: Declaration): Field {
  const { '#text': markup, len = '' } = typeof declaration === 'string' ? { '#text': declaration } : declaration;
  const [, before, type, after, name, size] =
    /^(.*?)<type>(\w+)<\/type>(.*?)<name>(\w+)<\/name>(?:\[(?:<enum>)?(\w+))?/s.exec(markup!)!;
  if (name === 'pAllocator') return { name, type: 'void', pointers: 1 };
  const pointers = after!.split('*').length - 1;
  return {
    name: name!,
    type: resolve(type!),
    pointers: pointers || undefined,
    size: size ? Number(constants.get(size) ?? size) : undefined,
    count: /^(\w+)(,|$)/.exec(len)?.[1],
    out: (pointers > 0 && !before!.includes('const') && name !== 'pNext') || undefined,
  };
}

function scalar({ type }: Field): string {
  if (type.startsWith('Vk')) return type;
  return { 'void *': 'Handle', void: 'bigint', uint64_t: 'number | bigint', char: 'string' }[type] ?? 'number';
}

function typeOf(field: Field): string {
  if (field.type === 'void') return 'Pointer';
  if (field.type === 'char')
    return field.pointers === 2 ? 'readonly string[]' : field.size ? 'string' : 'string | null';
  const many = field.size ?? field.count ?? (field.pointers && !field.type.startsWith('Vk'));
  return many ? `ArrayLike<${scalar(field)}>` : scalar(field);
}

function signature(params: Field[]): string {
  const result = params.findLast(({ out }) => out);
  const inputs = params
    .filter(({ name, out }) => !out && name !== 'pAllocator' && !params.some(({ count }) => count === name))
    .map((param) => `${param.name}: ${param.type.startsWith('Vk') ? `Input<${typeOf(param)}>` : typeOf(param)}`);
  if (result && structs.get(result.type)?.sType) inputs.push('next?: Pointer');
  const listed = params.filter(({ out }) => out).length === 2;
  return `(${inputs.join(', ')}): ${result ? scalar(result) : 'void'}${listed ? '[]' : ''}`;
}

const source = ['src/', 'test/']
  .flatMap((folder) =>
    readdirSync(new URL(folder, root), { recursive: true, encoding: 'utf8' }).map((path) => folder + path),
  )
  .filter((path) => path.endsWith('.ts') && !path.includes('generated'))
  .map((path) => readFileSync(new URL(path, root), 'utf8'))
  .join('\n');
const named = (pattern: RegExp): string[] =>
  [...new Set([...source.matchAll(pattern)].map((match) => match[1]!))].sort();

const created = named(/\bcreate\(\s*\w+,\s*gpu,\s*'(\w+)'/g).flatMap((kind) => [`create${kind}`, `destroy${kind}`]);
const commands = [...named(/\bvk\s*\.(\w+)\(/g), ...created].map((name) => {
  const tag = `<name>vk${name[0]!.toUpperCase()}${name.slice(1)}</name>`;
  const command = registry.commands.command.filter(forVulkan).find(({ proto }) => proto?.includes(tag));
  if (!command) throw new Error(`vk.xml has no command for vk.${name}.`);
  return { name, fallible: command.proto!.includes('VkResult'), params: command.param.filter(forVulkan).map(parse) };
});
for (const name of named(/'(Vk\w+)'/g)) resolve(name);
const errors = [...constants].filter(([name]) => name.startsWith('VK_ERROR_'));

function write(file: string, lines: string[]): void {
  const header = '// Generated by tools/generate.ts from vk.xml (The Khronos Group, Apache-2.0 OR MIT). Do not edit.';
  writeFileSync(new URL(`src/vulkan/generated/${file}`, root), [header, ...lines, ''].join('\n'));
}

write('constants.ts', [
  'export const VK = {',
  ...named(/\bVK\.(\w+)/g).map((name) => `  ${name}: ${constant(`VK_${name}`)},`),
  '} as const;',
  'export const errorNames: Record<number, string> = {',
  ...errors.map(([name, value]) => `  [${value}]: '${name}',`),
  '};',
]);
write('layouts.ts', [
  "import type { Field } from '../field.js';",
  'export const structs: Record<string, { sType?: number; fields: Field[] }> = {',
  ...[...structs].map(([name, layout]) => `  ${name}: ${JSON.stringify(layout)},`),
  '};',
  'export const commands: Record<string, { fallible: boolean; params: Field[] }> = {',
  ...commands.map(({ name, ...layout }) => `  ${name}: ${JSON.stringify(layout)},`),
  '};',
]);
write('types.ts', [
  "import type { Handle, Input, Pointer } from '../field.js';",
  ...[...structs].map(
    ([name, { fields }]) =>
      `export interface ${name} { ${fields.map((field) => `${field.name}: ${typeOf(field)}`).join('; ')} }`,
  ),
  'export interface Structs {',
  ...[...structs].filter(([, { sType }]) => sType).map(([name]) => `  ${name}: ${name};`),
  '}',
  'export interface Commands {',
  ...commands.map(({ name, params }) => `  ${name}${signature(params)};`),
  '}',
]);

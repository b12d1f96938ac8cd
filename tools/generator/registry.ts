import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { evaluate } from './expression.js';
import { parseXml, select, type Element } from './xml.js';

/** Where a command or constant comes from. A name may be both core and part of extensions. */
export interface Origin {
  /** The first core version to have it, such as '1.2'. */
  version?: string;
  /** The core version that deprecated it. */
  deprecated?: string;
  readonly extensions: string[];
  /** The comments of the blocks that require it, which are the only record of a constant's type. */
  readonly groups: string[];
}

export interface Constant extends Origin {
  readonly name: string;
  /** Integers are bigint, floating-point values number. */
  readonly value: bigint | number;
  readonly isError: boolean;
}

export interface Command extends Origin {
  readonly name: string;
  /** C declarations: of the result and name, and of each parameter. */
  readonly prototype: string;
  readonly parameters: readonly string[];
}

export interface Registry {
  readonly folder: string;
  readonly commit: string;
  readonly checksum: string;
  readonly constants: ReadonlyMap<string, Constant>;
  readonly commands: readonly Command[];
  /** Each typedef's name, to the C type it stands for. */
  readonly typedefs: ReadonlyMap<string, string>;
  /** Each struct's name, to the C declarations of its members. */
  readonly structs: ReadonlyMap<string, readonly string[]>;
}

/** The value under `key`, which must be there. */
export function lookUp<T>(map: ReadonlyMap<string, T>, key: string): T {
  const value = map.get(key);
  if (value === undefined) throw new Error(`The registry has no ${key}.`);
  return value;
}

/** Says where a name comes from, for doc comments. */
export function describeOrigin({ version, deprecated, extensions }: Origin): string {
  if (version === undefined) return extensions.join(', ');
  return `OpenCL ${version}${deprecated === undefined ? '' : `, deprecated in ${deprecated}`}`;
}

function readOrigins(root: Element): (name: string) => Origin {
  const origins = new Map<string, Origin>();
  const originOf = (name: string): Origin => {
    if (!origins.has(name)) origins.set(name, { extensions: [], groups: [] });
    return origins.get(name)!;
  };
  for (const source of [...select(root, 'feature'), ...select(root, 'extensions', 'extension')]) {
    for (const block of select(source, 'require')) {
      const comment = block.attributes.comment ?? '';
      for (const item of block.children) {
        const origin = originOf(item.attributes.name ?? '');
        origin.groups.push(comment);
        if (source.tag === 'extension') origin.extensions.push(source.attributes.name!);
        else origin.version ??= source.attributes.number;
        origin.deprecated ??= /deprecated in OpenCL (\d\.\d)/.exec(comment)?.[1];
      }
    }
  }
  return originOf;
}

function readConstants(root: Element, originOf: (name: string) => Origin): Map<string, Constant> {
  const entries = select(root, 'enums').flatMap((block) =>
    select(block, 'enum').map(({ attributes }) => ({
      name: attributes.name!,
      expression: attributes.value ?? `1 << ${attributes.bitpos}`,
      inErrorBlock: block.attributes.name!.startsWith('ErrorCodes'),
    })),
  );
  const expressions = new Map(entries.map(({ name, expression }) => [name, expression]));
  const valueOf = (name: string): bigint | number => evaluate(lookUp(expressions, name), valueOf);
  return new Map(
    entries.map(({ name, inErrorBlock }) => {
      const value = valueOf(name);
      return [name, { ...originOf(name), name, value, isError: inErrorBlock && value < 0 }];
    }),
  );
}

/** Reads `cl.xml` in `folder`. The commit it was taken from is the first one that the folder's README.md names. */
export function readRegistry(folder: string): Registry {
  const [xmlPath, notePath] = [join(folder, 'cl.xml'), join(folder, 'README.md')];
  if (!existsSync(xmlPath))
    throw new Error(`There is no cl.xml in ${folder}. Name the registry's folder; see docs/raw.md.`);
  const commit = existsSync(notePath) ? /\b[\da-f]{40}\b/.exec(readFileSync(notePath, 'utf8'))?.[0] : undefined;
  if (commit === undefined) throw new Error(`${notePath} must name the OpenCL-Docs commit that cl.xml is from.`);

  const xml = new TextDecoder().decode(readFileSync(xmlPath)).replaceAll('\r\n', '\n');
  const [root] = select(parseXml(xml), 'registry');
  if (root === undefined) throw new Error(`${xmlPath} is not a Khronos registry.`);
  const originOf = readOrigins(root);
  const types = select(root, 'types', 'type');
  const texts = (element: Element, tag: string): string[] => select(element, tag).map(({ text }) => text);

  return {
    folder,
    commit,
    checksum: createHash('sha256').update(xml).digest('hex'),
    constants: readConstants(root, originOf),
    commands: select(root, 'commands', 'command').map((command) => {
      const name = select(command, 'proto', 'name')[0]!.text;
      const parameters = texts(command, 'param').filter((text) => text !== 'void');
      return { ...originOf(name), name, prototype: texts(command, 'proto')[0]!, parameters };
    }),
    typedefs: new Map(
      types.flatMap(({ text }) => {
        const match = /^typedef (.+?) ?\b(\w+);/.exec(text.replace(/ __attribute__.*;/, ';'));
        return match ? [[match[2]!, match[1]!] as const] : [];
      }),
    ),
    structs: new Map(
      types
        .filter(({ attributes }) => attributes.category === 'struct')
        .map((struct) => [struct.attributes.name!, texts(struct, 'member')]),
    ),
  };
}

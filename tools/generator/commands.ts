import { inputTypes, outputTypes, parseDeclaration, typeCode } from './c-types.js';
import { describeOrigin, type Command, type Registry } from './registry.js';

/** The registry leaves callback types nameless. Each is known here by the type of its first parameter. */
const CALLBACKS: Readonly<Record<string, readonly [name: string, doc: string]>> = {
  'const char*': ['ContextNotify', 'Receives the errors of a context.'],
  cl_context: ['ContextDestructor', 'Runs when a context is destroyed.'],
  cl_mem: ['MemDestructor', 'Runs when a memory object is destroyed.'],
  cl_program: ['ProgramNotify', 'Runs when a build, compile or link ends, or when a program is destroyed.'],
  cl_event: ['EventNotify', 'Runs when an event reaches the status that was asked for.'],
  cl_command_queue: ['SvmFree', 'Frees the pointers given to `clEnqueueSVMFree`.'],
  'void*': ['NativeKernel', 'The host function of `clEnqueueNativeKernel`.'],
};

function callbackType(parameters: readonly string[]): readonly [name: string, doc: string] {
  const found = CALLBACKS[parseDeclaration(parameters[0]!).type];
  if (found === undefined) throw new Error(`Name the callback type (${parameters.join(', ')}) in CALLBACKS.`);
  return found;
}

/** The result's type code, then each parameter's. */
function signature(registry: Registry, declarations: readonly string[]): string {
  return declarations.map((text) => typeCode(registry, parseDeclaration(text).type)).join('');
}

function parameterList(registry: Registry, parameters: readonly string[], types: typeof inputTypes): string {
  return parameters
    .map(parseDeclaration)
    .map(({ name, type }) => `${name || 'args'}: ${types[typeCode(registry, type)]}`)
    .join(', ');
}

function member(registry: Registry, command: Command, optional: '' | '?'): string {
  const parameterDocs = command.parameters.map(parseDeclaration).map(({ name, type, callback }) => {
    const doc = callback ? `A \`${callbackType(callback)[0]}\` from \`registerCallback\`` : `\`${type}\``;
    return `   * @param ${name} ${doc}`;
  });
  const result = parseDeclaration(command.prototype).type;
  const code = typeCode(registry, result);
  const owned = code === 'p' && /^cl(Create|Clone|Link|Import)|Alloc/.test(command.name);
  return [
    '  /**',
    `   * ${describeOrigin(command)}.`,
    ...(command.version === undefined
      ? []
      : [`   * @see https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/${command.name}.html`]),
    ...parameterDocs,
    ...(code === 'v' ? [] : [`   * @returns \`${result}\`${owned ? ', which the caller owns' : ''}`]),
    '   */',
    `  readonly ${command.name}${optional}: (${parameterList(registry, command.parameters, inputTypes)}) => ${outputTypes[code]};`,
  ].join('\n');
}

function commandSignature(registry: Registry, { prototype, parameters }: Command): string {
  return signature(registry, [prototype, ...parameters]);
}

export function emitCoreCommands(registry: Registry): string {
  const commands = registry.commands.filter(({ version }) => version !== undefined);
  return `
import type { Pointer } from '../types.js';

/** The ${commands.length} commands of core OpenCL. */
export interface CoreCommands {
${commands.map((command) => member(registry, command, '')).join('\n')}
}

/** Each core command's signature: the \`TypeCode\` of its result, then those of its parameters. */
export const coreSignatures: Readonly<Record<keyof CoreCommands, string>> = {
${commands.map((command) => `  ${command.name}: '${commandSignature(registry, command)}',`).join('\n')}
};`;
}

export function emitExtensionCommands(registry: Registry): string {
  const commands = registry.commands.filter(({ version }) => version === undefined);
  const entry = (command: Command): string =>
    `  ${command.name}: '${[commandSignature(registry, command), ...command.extensions].join(' ')}',`;
  return `
import type { Pointer } from '../types.js';

/** The ${commands.length} commands of extensions. One that the platform lacks is \`undefined\`. */
export interface ExtensionCommands {
${commands.map((command) => member(registry, command, '?')).join('\n')}
}

/** Each extension command's signature, then the extensions that provide it, with spaces between. */
export const extensionSignatures: Readonly<Record<keyof ExtensionCommands, string>> = {
${commands.map(entry).join('\n')}
};`;
}

export function emitCallbacks(registry: Registry): string {
  const declared = registry.commands.flatMap(({ parameters }) => parameters.map(parseDeclaration));
  const callbacks = [
    ...new Map(declared.flatMap(({ callback }) => (callback ? [[callbackType(callback), callback]] : []))),
  ];
  const types = callbacks.map(
    ([[name, doc], parameters]) =>
      `/** ${doc} */\nexport type ${name} = (${parameterList(registry, parameters, outputTypes)}) => void;\n`,
  );
  return `
${types.join('\n')}
/** Each callback type, by name. */
export interface Callbacks {
${callbacks.map(([[name]]) => `  ${name}: ${name};`).join('\n')}
}

/** Each callback type's signature. */
export const callbackSignatures: Readonly<Record<keyof Callbacks, string>> = {
${callbacks.map(([[name], parameters]) => `  ${name}: 'v${signature(registry, parameters)}',`).join('\n')}
};`;
}

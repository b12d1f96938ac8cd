// Writes the layer's outermost stage: one C function for each command, derived from its prototype in the system's
// headers. That covers every command, and shares nothing with the library's own generator.

interface Parameter {
  declaration: string;
  name: string;
  /** The declaration without its name or spaces: 'constcl_event*'. */
  type: string;
}

const KINDS: Partial<Record<string, string>> = {
  cl_device_id: 'DEVICE',
  cl_context: 'CONTEXT',
  cl_command_queue: 'QUEUE',
  cl_mem: 'MEM',
  cl_sampler: 'SAMPLER',
  cl_program: 'PROGRAM',
  cl_kernel: 'KERNEL',
  cl_event: 'EVENT',
};

function parseParameters(list: string): Parameter[] {
  if (list.trim() === 'void') return [];
  // The commas inside a callback's own parentheses separate nothing.
  return list.split(/,(?![^(]*\))/).map((declaration) => {
    const name = (/\(\s*\*\s*(\w+)/.exec(declaration) ?? /(\w+)\s*(?:\[\])?\s*$/.exec(declaration))![1]!;
    return { declaration, name, type: declaration.slice(0, declaration.lastIndexOf(name)).replaceAll(/\s/g, '') };
  });
}

/** Checks each handle, and each array of handles, whose length is the nearest `cl_uint` before it. */
function handleChecks(parameters: Parameter[]): string[] {
  return parameters.flatMap(({ name, type }, index) => {
    if (KINDS[type]) return `use(&call, ${KINDS[type]}, ${name});`;
    const element = KINDS[/^const(\w+)\*$/.exec(type)?.[1] ?? ''];
    const count = parameters.slice(0, index).findLast((earlier) => earlier.type === 'cl_uint');
    return element ? `use_all(&call, ${element}, ${count!.name}, ${name});` : [];
  });
}

/** The arguments that identify the mapping which a command makes or ends. */
function mappingOf(command: string, [, second, third, fourth]: string[]): { makes?: string; ends?: string } {
  if (command.startsWith('clEnqueueMap')) return { makes: `${second}, result` };
  if (command === 'clEnqueueSVMMap') return { makes: `NULL, ${fourth}` };
  if (command === 'clEnqueueUnmapMemObject') return { ends: `${second}, ${third}` };
  if (command === 'clEnqueueSVMUnmap') return { ends: `NULL, ${second}` };
  return {};
}

function body(command: string, returns: string, parameters: Parameter[]): (string | false | undefined)[] {
  const names = parameters.map(({ name }) => name);
  const forward = `below.${command}(${names.join(', ')})`;
  // A release or free that is made to fail still happens, so that a leak always means a mistake of the caller's.
  if (returns === 'void') return [`if (!call.violated) ${forward};`];
  if (command.startsWith('clRelease')) {
    return ['if (call.violated) return call.error;', `released(${names[0]});`, `return ${forward} ?: call.error;`];
  }

  const { makes, ends } = mappingOf(command, names);
  const event = parameters.find(({ type }) => type === 'cl_event*')?.name;
  const code = parameters.findLast(({ type }) => type === 'cl_int*')?.name;
  const succeeded = returns === 'cl_int' ? 'result == CL_SUCCESS' : 'result';
  return [
    ends && `use_mapping(&call, ${ends});`,
    code && `if (call.error && ${code}) *${code} = call.error;`,
    `if (call.error) return ${returns === 'cl_int' ? 'call.error' : 'NULL'};`,
    `${returns} result = ${forward};`,
    `if (!(${succeeded})) return result;`,
    // A failed link may return a program too. kernels.c counts a clone, to give it its arguments.
    KINDS[returns] && command !== 'clCloneKernel' && `created(${KINDS[returns]}, result);`,
    event && `if (${event}) created(EVENT, *${event});`,
    command.startsWith('clRetain') && `retained(${names[0]});`,
    makes && `mapped(${makes});`,
    ends && `unmapped(${ends});`,
    'return result;',
  ];
}

/** The C source of `install_guards`, given layer.h after the preprocessor. */
export function guardsSource(headers: string): string {
  const table = /struct _cl_icd_dispatch\s*\{([^}]*)\}/.exec(headers)![1]!;
  const commands = [...headers.matchAll(/extern\s+(\w+\s*\*?)\s*(cl[A-Z]\w+)\s*\(([^;]*)\)\s*;/g)]
    .map(([, returns, name, list]) => ({ returns: returns!.trim(), name: name!, list: list! }))
    .filter(({ name }) => new RegExp(`\\b${name};`).test(table));
  const guards = commands.map(({ returns, name, list }) => {
    const parameters = parseParameters(list);
    const lines = [`Call call = enter("${name}");`, ...handleChecks(parameters), ...body(name, returns, parameters)];
    return `static ${returns} guard_${name}(${list}) {\n  ${lines.filter(Boolean).join('\n  ')}\n}`;
  });
  return [
    '#include "layer.h"\nstatic cl_icd_dispatch below;',
    ...guards,
    'void install_guards(cl_icd_dispatch *table) {\n  below = *table;',
    ...commands.map(({ name }) => `  table->${name} = guard_${name};`),
    '}\n',
  ].join('\n');
}

import type { Command } from './command.js';
import type { BuildRequest } from './compile.js';

/** `cl4ts build`. */
export const build: Command = {
  summary: "Compile an OpenCL C file, and print its diagnostics and its kernels' signatures",
  operand: 'FILE.cl',
  options: {
    device: { type: 'string', value: 'DEVICE', description: 'An index, a type or part of a name, as in CL4TS_DEVICE' },
    define: { type: 'string', short: 'D', multiple: true, value: 'NAME[=VALUE]', description: 'Define a macro' },
    include: { type: 'string', short: 'I', multiple: true, value: 'FOLDER', description: 'Search it for #include' },
    option: { type: 'string', multiple: true, value: 'TEXT', description: 'For the compiler, as in --option=-Werror' },
    'fast-math': { type: 'boolean', description: 'Trade exact IEEE results for speed' },
    binary: { type: 'string', short: 'o', value: 'FILE', description: "Write the driver's binary: PTX on Nvidia" },
    types: { type: 'string', value: 'FILE.d.ts', description: 'Write the type for Program.buildFile<Kernels>' },
  },
  async run(options, file) {
    // Loaded late: the other commands must work even where the library cannot load.
    const { compile } = await import('./compile.js');
    return compile(file, options as BuildRequest);
  },
};

#!/usr/bin/env node
import { createRequire } from 'node:module';
import { parseArgs } from 'node:util';
import { columns } from '../errors/columns.js';
import { build } from './build.js';
import type { Command, Option } from './command.js';
import { devices } from './devices.js';
import { doctor } from './doctor.js';
import { setup } from './setup.js';
import { indented, messageOf } from './text.js';

const COMMANDS = new Map<string, Command>(Object.entries({ devices, doctor, setup, build }));
const HELP = { help: { type: 'boolean', short: 'h', description: 'Show this help' } } as const;
const USAGE_ERROR = 2;

function overview(): string {
  const list = indented(columns([...COMMANDS].map(([name, { summary }]) => [name, summary])));
  return `Usage: cl4ts <command> [options]\n\n${list}\n\nEvery command takes --help. cl4ts --version prints the version.`;
}

function usage(name: string, { summary, operand = '', options }: Command): string {
  const rows = Object.entries<Option>({ ...options, ...HELP }).map(([option, { short, value = '', description }]) => [
    `${short ? `-${short},` : '   '} --${option} ${value}`.trimEnd(),
    description,
  ]);
  return `${`Usage: cl4ts ${name} [options] ${operand}`.trim()}\n\n${summary}\n\n${indented(columns(rows))}`;
}

function parse({ options, operand }: Command, args: string[]): [Record<string, unknown>, string] {
  const { values, positionals } = parseArgs({ args, options: { ...options, ...HELP }, allowPositionals: !!operand });
  if (operand && !values.help && positionals.length !== 1)
    throw new Error(`It takes one ${operand}, but got ${positionals.length}.`);
  return [values, positionals[0] ?? ''];
}

function answer(text: string): number {
  console.log(text);
  return 0;
}

async function main([name = '--help', ...args]: string[]): Promise<number> {
  if (['help', '--help', '-h'].includes(name))
    return COMMANDS.has(args[0]!) ? main([args[0]!, '--help']) : answer(overview());
  if (name === '--version') return answer(createRequire(import.meta.url)('../../package.json').version);
  const command = COMMANDS.get(name);
  if (!command) {
    console.error(`cl4ts: unknown command '${name}'.\n\n${overview()}`);
    return USAGE_ERROR;
  }
  let options, operand;
  try {
    [options, operand] = parse(command, args);
  } catch (error) {
    console.error(`cl4ts ${name}: ${messageOf(error)}\n\n${usage(name, command)}`);
    return USAGE_ERROR;
  }
  return options.help ? answer(usage(name, command)) : command.run(options, operand);
}

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`cl4ts: ${messageOf(error)}`);
  return 1;
});

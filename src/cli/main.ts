#!/usr/bin/env node
import { parseArgs } from 'node:util';
import type { Command } from './command.js';
import { setup } from './setup.js';

const COMMANDS = new Map<string, Command>([['setup', setup]]);
const HELP = { help: { type: 'boolean', short: 'h', description: 'Show this help' } } as const;
const USAGE_ERROR = 2;

function columns(rows: readonly (readonly [string, string])[]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join('\n');
}

function overview(): string {
  const rows = [...COMMANDS].map(([name, { summary }]) => [name, summary] as const);
  return `Usage: cl4ts <command> [options]\n\n${columns(rows)}\n\nEvery command takes --help.`;
}

function usage(name: string, { summary, operands = '', options }: Command): string {
  const rows = Object.entries<Command['options'][string]>({ ...options, ...HELP }).map(
    ([option, { type, short, description }]) =>
      [`${short ? `-${short}, ` : ''}--${option}${type === 'string' ? ' <value>' : ''}`, description] as const,
  );
  return `${`Usage: cl4ts ${name} [options] ${operands}`.trim()}\n\n${summary}\n\n${columns(rows)}`;
}

function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

async function main([name = '--help', ...args]: string[]): Promise<number> {
  if (name === '--help' || name === '-h') {
    console.log(overview());
    return 0;
  }
  const command = COMMANDS.get(name);
  if (!command) {
    console.error(`cl4ts: unknown command '${name}'.\n\n${overview()}`);
    return USAGE_ERROR;
  }
  let parsed;
  try {
    parsed = parseArgs({ args, options: { ...command.options, ...HELP }, allowPositionals: !!command.operands });
  } catch (error) {
    console.error(`cl4ts ${name}: ${messageOf(error)}\n\n${usage(name, command)}`);
    return USAGE_ERROR;
  }
  if (!parsed.values.help) return command.run(parsed.values, parsed.positionals);
  console.log(usage(name, command));
  return 0;
}

process.exitCode = await main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`cl4ts: ${messageOf(error)}`);
  return 1;
});

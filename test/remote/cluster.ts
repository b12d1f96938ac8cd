// Runs a client against two PoCL-Remote servers, and prints its result as JSON: cluster.ts [--kill-on TEXT] ARGS...
// The second server is killed once the client has printed TEXT twice. `pocld` has no authentication and listens on
// every address, so this refuses to start outside a new network namespace, where no interface is up.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';

const PORTS = [10900, 10910];
const { values, positionals } = parseArgs({ options: { 'kill-on': { type: 'string' } }, allowPositionals: true });
const run = (command: string, ...args: string[]) => execFileSync(command, args, { encoding: 'utf8' });

const links: { flags: string[] }[] = JSON.parse(run('ip', '-json', 'link'));
if (links.some(({ flags }) => flags.includes('UP'))) throw new Error('This needs a new network namespace.');
run('ip', 'link', 'set', 'lo', 'up');

// A server that takes the client's core can answer before the client's driver has finished sending, which crashes that
// driver (docs/several-devices.md). Idle ones do not, as one on another machine would not.
const servers = PORTS.map((port) =>
  spawn('chrt', ['--idle', '0', process.env.CL4TS_POCLD!, '-a', '127.0.0.1', '-p', String(port)], {
    env: { ...process.env, POCL_DEVICES: 'cpu' },
    stdio: 'ignore',
  }),
);
const listening = (port: number) => run('ss', '-Hltn', `sport = :${port}`) !== '';
while (!PORTS.every((port) => listening(port) && listening(port + 1))) {
  if (servers.some(({ exitCode, signalCode }) => (exitCode ?? signalCode) !== null)) throw new Error('A server ended.');
  await setTimeout(20);
}

const client = spawn(process.execPath, positionals, {
  env: {
    ...process.env,
    POCL_DEVICES: 'remote remote',
    ...Object.fromEntries(PORTS.map((port, index) => [`POCL_REMOTE${index}_PARAMETERS`, `127.0.0.1:${port}/0`])),
    SECOND_SERVER: String(servers[1]!.pid),
  },
});
let stdout = '';
client.stdout.on('data', (chunk) => {
  stdout += chunk;
  if (values['kill-on'] && stdout.split(values['kill-on']).length > 2) servers[1]!.kill('SIGKILL');
});
const [stderr, [status, signal]] = await Promise.all([text(client.stderr), once(client, 'close')]);
for (const server of servers) server.kill('SIGKILL');
console.log(JSON.stringify({ status, signal, stdout, stderr }));

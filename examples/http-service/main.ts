// Counts primes over HTTP, on loopback only: main.ts [port]. A client that hangs up cancels its work.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Context } from 'cl4ts';
import { PrimeCounter } from './primes.js';

const HOST = '127.0.0.1';
const LIMIT = 2 ** 32;

using ctx = Context.create();
using counter = new PrimeCounter(ctx);
const stats = { active: 0, answered: 0, cancelled: 0 };

function bound(text: string | null): number {
  return /^\d+$/.test(text ?? '') ? Number(text) : Number.NaN;
}

async function route({ url = '' }: IncomingMessage, signal: AbortSignal): Promise<[status: number, body: object]> {
  const [path, query] = url.split('?');
  if (path === '/stats') return [200, { ...stats, idleBytes: counter.idleBytes }];
  if (path !== '/primes') return [404, { error: 'Ask for /primes?from=0&to=1000, or /stats.' }];
  const parameters = new URLSearchParams(query);
  const [from, to] = [bound(parameters.get('from') ?? '0'), bound(parameters.get('to'))];
  if (!(from <= to && to <= LIMIT))
    return [400, { error: `from and to must be whole numbers, with from <= to <= ${LIMIT}.` }];

  stats.active++;
  try {
    const primes = await counter.count(from, to, signal);
    stats.answered++;
    return [200, { from, to, primes }];
  } finally {
    stats.active--;
  }
}

async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
  const hangUp = new AbortController();
  response.once('close', () => hangUp.abort());
  try {
    const [status, body] = await route(request, hangUp.signal);
    response.writeHead(status, { 'content-type': 'application/json' }).end(`${JSON.stringify(body)}\n`);
  } catch (error) {
    if (error === hangUp.signal.reason) stats.cancelled++;
    else console.error(error);
    response.writeHead(500).end();
  }
}

const responding = new Set<Promise<unknown>>();
const server = createServer((request, response) => {
  const task = respond(request, response).finally(() => responding.delete(task));
  responding.add(task);
});
await once(server.listen(Number(process.argv[2] ?? 8080), HOST), 'listening');
const { port } = server.address() as AddressInfo;
console.log(`Listening. Try: curl 'http://${HOST}:${port}/primes?to=1000000'`);

await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
server.close().closeAllConnections();
// The counter is disposed on leaving this module, and no request may use it after that.
await Promise.all(responding);

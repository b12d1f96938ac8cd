import { fork } from 'node:child_process';
import { once } from 'node:events';
import { extname } from 'node:path';
import { text } from 'node:stream/consumers';
import type { Tasks } from './tasks.js';

const TIME_LIMIT_MS = 60_000;

/** What the child process sends back. */
export type Reply<T> = { value: T } | { error: string };

/** Where the child process runs, if not as this one does. */
export interface Setting {
  env?: NodeJS.ProcessEnv;
  execPath?: string;
}

/**
 * Runs one of the tasks in a new process: a loader reads its drivers only once, and a broken driver may crash or hang.
 * Rejects if one does.
 */
export async function inChild<Name extends keyof Tasks>(
  task: Name,
  args: Parameters<Tasks[Name]>,
  setting: Setting = {},
): Promise<Awaited<ReturnType<Tasks[Name]>>> {
  const probe = fork(new URL(`probe${extname(import.meta.url)}`, import.meta.url), [task, JSON.stringify(args)], {
    ...setting,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    timeout: TIME_LIMIT_MS,
    killSignal: 'SIGKILL',
  });
  let reply: Reply<Awaited<ReturnType<Tasks[Name]>>> | undefined;
  probe.on('message', (message: typeof reply) => (reply = message));
  const [stderr] = await Promise.all([text(probe.stderr!), once(probe, 'close')]);
  if (reply && 'error' in reply) throw new Error(reply.error);
  if (reply) return reply.value;
  const ending = probe.killed
    ? `took over ${TIME_LIMIT_MS / 1000} s`
    : `ended with ${probe.signalCode ?? `status ${probe.exitCode}`}`;
  throw new Error(`The process that uses OpenCL ${ending}. An installed driver is probably broken.\n${stderr}`.trim());
}

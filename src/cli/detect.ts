import { fork } from 'node:child_process';
import { once } from 'node:events';
import { extname } from 'node:path';
import { text } from 'node:stream/consumers';
import type { FoundDevice } from './survey.js';

const TIME_LIMIT_MS = 60_000;

/**
 * Lists the devices from a new process: a loader reads its drivers only once, and a broken driver may crash or hang.
 * Rejects if one does.
 */
export async function detectDevices(env: NodeJS.ProcessEnv = process.env, execPath?: string): Promise<FoundDevice[]> {
  const probe = fork(new URL(`probe${extname(import.meta.url)}`, import.meta.url), {
    env,
    execPath,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
    timeout: TIME_LIMIT_MS,
    killSignal: 'SIGKILL',
  });
  let devices: FoundDevice[] | undefined;
  probe.on('message', (message: FoundDevice[]) => (devices = message));
  const [stderr] = await Promise.all([text(probe.stderr!), once(probe, 'close')]);
  if (devices) return devices;
  const ending = probe.killed
    ? `took over ${TIME_LIMIT_MS / 1000} s`
    : `ended with ${probe.signalCode ?? `status ${probe.exitCode}`}`;
  throw new Error(`Listing the OpenCL devices ${ending}. An installed driver is probably broken.\n${stderr}`.trim());
}

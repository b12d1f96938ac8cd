// npm run test:drivers [lane...] [-- vitest arguments]
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, constants, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { root } from './entries.js';
import { lanes, prepareLane, verifyLane, type LaneName } from './lanes.js';
import { neverRun, type TestReport } from './skips.js';

const DEFAULT_LANE: LaneName = 'pocl3';
const scratch = mkdtempSync(join(tmpdir(), 'cl4ts-lanes-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

// npm swallows the `--`, so the lanes end at the first argument that is not one.
const vitestArgs = process.argv.slice(2).filter((arg) => arg !== '--');
const named: LaneName[] = [];
while (Object.hasOwn(lanes, vitestArgs[0] ?? '')) named.push(vitestArgs.shift() as LaneName);
const chosen = named.length > 0 ? named : (Object.keys(lanes) as LaneName[]);

/** Every process empties the log as it opens it, so the log is a pipe. The result ends it and returns its text. */
function collectOclgrindReports(env: NodeJS.ProcessEnv): () => Promise<string> {
  const pipe = (env.OCLGRIND_LOG = join(scratch, 'oclgrind.log'));
  env.OCLGRIND_DATA_RACES ??= '1';
  execFileSync('mkfifo', [pipe]);
  const reader = openSync(pipe, constants.O_RDONLY | constants.O_NONBLOCK);
  const keepOpen = openSync(pipe, 'w');
  const log = text(new Socket({ fd: reader, writable: false }));
  return () => {
    closeSync(keepOpen);
    return log;
  };
}

/** Runs the suite on a lane, and returns the path of its report. */
async function runLane(name: LaneName): Promise<string> {
  const earlier = process.env.CL4TS_DEFAULT_LANE_REPORT;
  if (name === DEFAULT_LANE && earlier) {
    await verifyLane(name, process.env);
    if (!JSON.parse(readFileSync(earlier, 'utf8')).success) throw new Error(`${earlier} reports failures.`);
    return earlier;
  }
  const { env, node } = await prepareLane(name);
  if (name !== DEFAULT_LANE) env.CL4TS_EXTRA_LANE = name;
  const endLog = name === 'oclgrind' ? collectOclgrindReports(env) : undefined;
  const report = join(scratch, `${name}.json`);
  const flags = ['--reporter=default', '--reporter=json', `--outputFile.json=${report}`];
  // A filter may match none of the few files that such a lane runs.
  if ('tests' in lanes[name] && vitestArgs.length > 0) flags.push('--passWithNoTests');
  const vitest = spawn(node, ['node_modules/vitest/vitest.mjs', 'run', ...flags, ...vitestArgs], {
    cwd: root,
    env,
    stdio: 'inherit',
  });
  const [status] = await once(vitest, 'exit');
  const log = (await endLog?.())?.trim();
  if (log) throw new Error(`Oclgrind reported errors:\n${log.slice(0, 8000)}`);
  if (status !== 0) throw new Error('Tests failed.');
  return report;
}

const reports: TestReport[] = [];
const summary: string[] = [];
for (const name of chosen) {
  console.log(`\n=== Lane ${name} ===`);
  const start = performance.now();
  try {
    reports.push(JSON.parse(readFileSync(await runLane(name), 'utf8')));
    summary.push(`${name}: passed in ${Math.round((performance.now() - start) / 1000)} s`);
  } catch (error) {
    summary.push(`${name}: FAILED. ${(error as Error).message}`);
    process.exitCode = 1;
  }
}

if (reports.length === Object.keys(lanes).length && vitestArgs.length === 0) {
  for (const test of neverRun(reports)) {
    summary.push(`FAILED. Skipped on every lane: ${test}`);
    process.exitCode = 1;
  }
}
console.log(`\n${summary.join('\n')}`);

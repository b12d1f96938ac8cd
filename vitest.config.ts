import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { entries, hostTarget } from './tools/entries.js';
import { type Lane, type LaneName, lanes } from './tools/lanes.js';

/** Tests whose result no driver can change. They run under `npm test`, and on no further lane. */
const driverIndependent = [
  'test/package.test.ts',
  'test/{cli,consumers,remote,tools,generator,types}/**',
  'test/elements/!(struct-layout).test.ts',
  'test/**/{generator,headers,types}.test.ts',
  'test/**/*.host.test.ts',
];

const laneName = process.env.CL4TS_EXTRA_LANE as LaneName | undefined;
const lane: Lane | undefined = laneName && lanes[laneName];

export default defineConfig(({ mode }) => ({
  resolve: {
    alias: entries.map(({ specifier, source }) => ({ find: new RegExp(`^${specifier}$`), replacement: source })),
  },
  oxc: { target: hostTarget },
  test: {
    include: [...(lane?.tests ?? ['test/**/*.test.ts'])],
    exclude: ['**/node_modules/**', ...(lane && !lane.tests ? driverIndependent : [])],
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: ['test/support/leak-check.ts'],
    env: mode === 'soak' ? { CL4TS_SOAK: '1' } : {},
    // Drivers hold process-wide state, so no threads. Files share a process, which loads its driver once.
    pool: 'forks',
    isolate: false,
    maxWorkers: Math.min(availableParallelism(), 8),
    maxConcurrency: 3,
    restoreMocks: true,
    unstubEnvs: true,
    testTimeout: mode === 'soak' ? 3_600_000 : 90_000,
    hookTimeout: 90_000,
  },
}));

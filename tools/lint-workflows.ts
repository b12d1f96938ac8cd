// Checks .github/workflows with actionlint, from conda-forge.
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { root } from './entries.js';
import { condaPrefix } from './lanes.js';

const actionlint = join(condaPrefix('actionlint', ['actionlint=1.7']), 'bin/actionlint');
process.exitCode = spawnSync(actionlint, { cwd: root, stdio: 'inherit' }).status ?? 1;

// What `npm start` and `npm test` do first. Plain JavaScript, because on a fresh clone nothing can run TypeScript yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

const root = new URL('..', import.meta.url);

function node(...args) {
  const { status } = spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const { dependencies, devDependencies } = JSON.parse(readFileSync(new URL('package.json', root), 'utf8'));
const installed = (name) => existsSync(new URL(`node_modules/${name}/package.json`, root));
if (!Object.keys({ ...dependencies, ...devDependencies }).every(installed)) {
  console.log('Installing the npm dependencies.');
  node(process.env.npm_execpath, 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
}
node('--import', 'tsx', 'src/cli/main.ts', 'setup');

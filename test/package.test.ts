import { rmSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { copySources, EXPECTED, newProject, run, TIME_LIMIT_MS, tsc } from './consumers/project.js';
import { needs } from './support/capabilities.js';

test('the package builds itself when installed from a git URL', { timeout: TIME_LIMIT_MS }, async (t) => {
  needs(t, 'tool:git');
  const { scratch, sources } = copySources();
  t.onTestFinished(() => rmSync(scratch, { recursive: true, force: true }));
  const settings = ['user.name=cl4ts', 'user.email=cl4ts@example.invalid', 'commit.gpgsign=false'];
  await run(sources, 'git', 'init');
  await run(sources, 'git', 'add', '.');
  await run(sources, 'git', ...settings.flatMap((setting) => ['-c', setting]), 'commit', '-m', 'Sources');
  const project = await newProject(scratch, `git+${pathToFileURL(sources).href}`);
  await tsc(project, 'typescript', 'main.ts');
  expect(await run(project, process.execPath, 'main.js')).toBe(EXPECTED);
});

// npm run bench -- [lane...] [--only PATTERN] [--chart FILE]: cl4ts beside C and PyOpenCL, as Markdown tables.
import { writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { type LaneName, prepareLane } from '../tools/lanes.js';
import { type Case, GROUPS } from './calls/cases.js';
import { measureGroup, type Measurement, measureStart } from './calls/measure.js';
import { preparePrograms } from './calls/prepare.js';
import { chart, table } from './calls/report.js';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { only: { type: 'string', default: '' }, chart: { type: 'string' } },
});
const only = new RegExp(values.only, 'i');
const programs = await preparePrograms();

const lanes = new Map<string, NodeJS.ProcessEnv>();
for (const name of positionals.length > 0 ? positionals : ['pocl7', 'intel']) {
  // 'system' is whatever driver is installed, such as a GPU's.
  const env = name === 'system' ? process.env : (await prepareLane(name as LaneName)).env;
  lanes.set(name, { ...env, POCL_DEVICES: undefined, CL4TS_DEVICE: '0', CL4TS_CACHE_DIR: programs.cache });
}

console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.versions.node}\n`);
for (const [index, whole] of GROUPS.entries()) {
  const group = { ...whole, cases: whole.cases.filter(({ title }) => only.test(`${whole.title}: ${title}`)) };
  if (group.cases.length === 0) continue;
  const results = new Map<string, Map<Case, Measurement>>();
  for (const [name, env] of lanes) results.set(name, await measureGroup(programs, env, group));
  console.log(`${table(group, results)}\n`);
  if (index === 0 && values.chart) writeFileSync(values.chart, chart(group, [...results.values()][0]!));
}

if (only.test('Start')) {
  console.log('| Start to first result | cl4ts | Bare koffi | PyOpenCL |\n| --- | --- | --- | --- |');
  for (const [name, env] of lanes) {
    const { cl4ts, koffi, pyopencl } = await measureStart(programs, env);
    console.log(`| ${name} | ${[cl4ts, koffi, pyopencl].map((ms) => `${ms.toFixed(0)} ms`).join(' | ')} |`);
  }
}

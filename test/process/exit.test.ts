import { expect, test } from 'vitest';
import { needs, type Capability } from '../support/capabilities.js';
import { childJson, compileScript, runProcess } from '../support/child.js';

const STATUS = { natural: 3, exit: 7, throw: 1, lateCode: 9 };
/** These crashes come and go, so a soak repeats each. */
const REPEATS = process.env.CL4TS_SOAK ? 25 : 1;

const cases: [work: string, ending: string, ...Capability[]][] = [
  ['transfers', 'natural'],
  ['transfers+build', 'exit'],
  ['gate', 'natural'],
  ['gate+build', 'throw'],
  ['late', 'exit'],
  ['endless+gate', 'lateCode', 'native-speed'],
  ['gate', 'worker:natural:natural'],
  ['transfers', 'worker:throw:exit'],
  ['transfers+gate', 'worker:running:exit'],
  ['firstLaunch', 'worker:terminate:exit'],
  ['transfers+build', 'worker:terminate:throw'],
  ['endless+transfers', 'worker:terminate:natural', 'native-speed'],
];

let fixture: Promise<string> | undefined;

for (const [work, ending, ...capabilities] of cases) {
  test(`${ending} with ${work} in flight keeps the status and the output`, async (t) => {
    needs(t, ...capabilities);
    const script = await (fixture ??= compileScript(new URL('exit.fixture.ts', import.meta.url)));
    const status = STATUS[ending.split(':').at(-1) as keyof typeof STATUS];
    for (let run = 0; run < REPEATS; run++) {
      const result = await runProcess(process.execPath, [script, work, ending]);
      expect(result).toMatchObject({ status, signal: null, stdout: 'started\n' });
      expect(result.stderr).toMatch(ending.includes('throw') ? /on purpose/ : /^$/);
    }
  });
}

test('the process lives while a promise is pending, and no longer', async () => {
  const seen = await childJson(`
    import { Context, DeviceBuffer, UserEvent } from 'cl4ts';
    const ctx = Context.create();
    const x = DeviceBuffer.from(ctx, Int32Array.of(5));
    const [first, never] = [UserEvent.create(ctx), UserEvent.create(ctx)];
    const seen = [];
    process.on('exit', () => console.log(JSON.stringify(seen)));
    setTimeout(() => first.complete(), 50).unref();
    seen.push(...(await x.readAsync({ after: [first] })));
    await x.readAsync({ after: [never], signal: AbortSignal.timeout(20) }).catch((error) => seen.push(error.name));
    x.enqueueRead(new Int32Array(1));
  `);
  expect(seen).toEqual([5, 'TimeoutError']);
});

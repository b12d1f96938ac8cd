import { expect, test, type TestContext } from 'vitest';
import { collatzAnswer, shares } from '../examples/references.js';
import { needs } from '../support/capabilities.js';
import { type ChildResult, compileScript, outputOf, runProcess, type Script } from '../support/child.js';

const ALL_DEVICES = new URL('../../examples/all-devices/main.ts', import.meta.url);

/** The namespace of processes makes the servers end with the test, even after its time limit. */
async function onTwoServers(t: TestContext, script: Script, ...args: string[]): Promise<ChildResult> {
  needs(t, 'pocl-remote');
  const namespaces = [...(process.getuid!() === 0 ? [] : ['--map-root-user']), '--net', '--pid', '--kill-child'];
  const programs = await Promise.all([new URL('cluster.ts', import.meta.url), script].map(compileScript));
  return JSON.parse(outputOf(await runProcess('unshare', [...namespaces, process.execPath, ...programs, ...args])));
}

test('the all-devices example runs unchanged over two servers', async (t) => {
  const limit = 1_000_003;
  const stdout = outputOf(await onTwoServers(t, ALL_DEVICES, String(limit)));
  expect(stdout).toContain(collatzAnswer(limit));
  expect(shares(stdout).map((share) => share > 0)).toEqual([true, true]);
});

test('it fails, and gives no answer, when a server is killed', async (t) => {
  const result = await onTwoServers(t, ALL_DEVICES, '4000000000', '10', '--kill-on', 'is at work');
  expect(result).toMatchObject({ status: 1, stderr: expect.stringMatching(/Device 1 .* failed: /) });
  expect(result.stdout).not.toContain('longest chain');
});

test('after a server is killed, reads are aborted or fail, and disposal returns', async (t) => {
  const script = `
    import { Context, Device, DeviceBuffer, Program } from 'cl4ts';
    const remote = Device.all().map(({ version }) => version.includes('pocl-remote'));
    using ctx = Context.create({ device: { index: 1 } });
    using program = Program.build(ctx, \`
      kernel void spin(global volatile int* x, int value) { while (x[0] == value); }
      kernel void idle() {}\`);
    using spin = program.kernel('spin');
    using idle = program.kernel('idle');
    using x = DeviceBuffer.from(ctx, Int32Array.of(1));
    spin.run(1, x, 0);
    const before = [...x.read()];

    const into = Int32Array.of(-1);
    const read = () => x.readAsync({ into, signal: AbortSignal.timeout(500) }).then(() => 'data', ({ name }) => name);
    spin.run(1, x, 1);
    const pending = read();
    process.kill(Number(process.env.SECOND_SERVER), 'SIGKILL');
    console.log(JSON.stringify({ remote, before, outcomes: [await pending, await read()], into: [...into] }));`;
  const failure = expect.stringMatching(/^(TimeoutError|DeviceNotAvailable|ExecStatusErrorForEventsInWaitList)$/);
  expect(JSON.parse(outputOf(await onTwoServers(t, script)))).toEqual({
    remote: [true, true],
    before: [1],
    outcomes: [failure, failure],
    into: [-1],
  });
});

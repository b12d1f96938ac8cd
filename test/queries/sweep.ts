// Reads every property of every class, and prints the answers. A driver may exit on one, so this runs as a child.
import { inspect } from 'node:util';
import { Context, DeviceBuffer, DeviceImage, Owner, Pipe, Program, Sampler, UserEvent } from 'cl4ts';

const answers: Record<string, Record<string, unknown>> = {};

function attempt(read: () => unknown) {
  try {
    const value = read();
    return value instanceof Owner ? value.kind : value;
  } catch (error) {
    return { threw: (error as Error).name };
  }
}

function sweep(name: string, owner: Owner, methods: string[] = []) {
  const found = (answers[name] = { inspect: attempt(() => inspect(owner)) } as Record<string, unknown>);
  for (let level = Object.getPrototypeOf(owner); level !== Owner.prototype; level = Object.getPrototypeOf(level)) {
    for (const [key, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(level)))
      if ('get' in descriptor && key !== 'operand') found[key] ??= attempt(() => Reflect.get(owner, key));
  }
  found.referenceCount = attempt(() => owner.referenceCount);
  for (const method of methods) found[method] = attempt(() => Reflect.get(owner, method).call(owner));
}

using ctx = Context.create({ device: { index: 0 }, profiling: true });
using buffer = DeviceBuffer.create(ctx, 'float4', 3, { access: 'read_only' });
using program = Program.build(ctx, 'kernel void k(global const float4* x) {}');
using kernel = program.kernel('k');
using event = kernel.enqueue(1, buffer);
event.wait();
sweep('platform', ctx.platform);
sweep('device', ctx.device);
sweep('context', ctx);
sweep('queue', ctx.queue);
sweep('buffer', buffer);
sweep('program', program, ['buildLog', 'buildStatus', 'buildOptions', 'binaryType', 'globalVariableTotalSize']);
sweep('kernel', kernel, ['workGroupInfo']);
sweep('event', event, ['profile']);
if (ctx.device.imageSupport) {
  using image = DeviceImage.create(ctx, { channelOrder: 'rgba', channelType: 'float', width: 5, height: 3 });
  using sampler = Sampler.create(ctx, { filter: 'linear' });
  sweep('image', image);
  sweep('sampler', sampler);
}
if (answers.device!.pipeSupport === true) {
  using pipe = Pipe.create(ctx, 'int', 16);
  sweep('pipe', pipe);
}
using gate = UserEvent.create(ctx);
sweep('userEvent', gate);

const plain = (_: string, value: unknown) =>
  typeof value === 'bigint'
    ? String(value)
    : value instanceof Set
      ? [...value]
      : value instanceof Uint8Array
        ? value.length
        : value;
console.log(JSON.stringify(answers, plain));

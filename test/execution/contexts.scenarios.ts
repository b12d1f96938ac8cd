import { deepEqual, equal, match, notEqual, ok, throws } from 'node:assert/strict';
import {
  CommandQueue,
  Context,
  Device,
  DeviceBuffer,
  DeviceEvent,
  DeviceNotFound,
  InvalidCommandQueue,
  InvalidContext,
  InvalidDevice,
  InvalidProperty,
  InvalidValue,
  liveResources,
  Program,
  Unsupported,
  UseAfterDispose,
  UserEvent,
} from 'cl4ts';
import { CL, cl } from 'cl4ts/raw';
import { has } from '../support/capabilities.js';
import type { Scenarios } from './play.js';
import { createRig, isPending } from './rig.js';

export const scenarios: Scenarios = {
  'a context is made from a device, criteria or a type'({ ctx: { device } }) {
    for (const options of [{ device }, { devices: [device] }, { device: { index: 0 } }, { type: device.type }]) {
      using ctx = Context.create(options as never);
      ok(ctx.devices.some((one) => one.equals(device)));
      ok(ctx.platform.equals(device.platform));
      deepEqual([ctx.numDevices, ctx.queues.length], [ctx.devices.length, ctx.devices.length]);
      if ('type' in options) equal(ctx.numDevices, Device.all().length);
    }
    throws(() => Context.create({ type: 'custom' }), DeviceNotFound);
    throws(() => Context.create({ device, type: 'cpu' }), TypeError);
    throws(() => Context.create({ devices: [] }), InvalidValue);
    throws(() => Context.create({ devices: [device, device] }), InvalidDevice);
    throws(() => Context.create({ profilng: true } as never), /Did you mean "profiling"/);
  },

  'extra properties reach the driver, and bad ones do not'({ ctx: { platform } }) {
    const named = [BigInt(CL.CONTEXT_PLATFORM), platform.handle];
    using ctx = Context.create({ properties: [...named, 0], profiling: true });
    deepEqual(ctx.properties.slice(0, 2), named);
    ok(ctx.queue.properties.has('profiling_enable'));
    const bad = [
      [CL.CONTEXT_INTEROP_USER_SYNC],
      [0, 1],
      [1.5, 1],
      [1, -1n],
      [CL.CONTEXT_PLATFORM, 8],
      [...named, ...named],
    ];
    for (const properties of bad) throws(() => Context.create({ properties }), InvalidProperty, String(properties));
    if (!has('oclgrind')) throws(() => Context.create({ properties: [0x7777, 1] }), InvalidProperty);
    throws(() => Context.create({ properties: [CL.GL_CONTEXT_KHR, 1] }), Unsupported);
  },

  'several devices share buffers, each through its own queue': {
    needs: ['several-devices'],
    async run() {
      using rig = createRig(Context.create({ devices: Device.all() }));
      const { ctx, add } = rig;
      const [first, second] = ctx.queues as CommandQueue[];
      ok(second!.device.equals(ctx.devices[1]));
      using x = rig.ints(0);
      using gate = UserEvent.create(ctx);
      using one = add.enqueue({ global: 1, queue: first, after: [gate] }, x, 1);
      using two = add.enqueue({ global: 1, queue: second, after: [one] }, x, 10);
      const read = x.readAsync({ after: [two] });
      gate.complete();
      equal((await read)[0], 11);
      using narrow = Context.create({ device: ctx.device });
      throws(() => CommandQueue.create(narrow, { device: ctx.devices[1] }), InvalidDevice);
    },
  },

  'a read on one device does not hang behind a gate on another': {
    needs: ['several-devices'],
    run() {
      using rig = createRig(Context.create({ devices: Device.all() }));
      const { ctx, add } = rig;
      using x = rig.ints(1);
      using gate = UserEvent.create(ctx);
      add.run({ global: 1, after: [gate] }, x, 1);
      try {
        equal(x.read({ queue: ctx.queues[1] })[0], 1);
      } catch (error) {
        match(String(error), /wait for ever/);
      }
      gate.complete();
      equal(x.read()[0], 2);
    },
  },

  'queue options are checked, and reported back'({ ctx }) {
    using plain = CommandQueue.create(ctx);
    using timed = CommandQueue.create(ctx, { profiling: true });
    deepEqual([[...plain.properties], [...timed.properties], plain.size], [[], ['profiling_enable'], undefined]);
    ok(plain.context.equals(ctx) && plain.device.equals(ctx.device));
    throws(() => CommandQueue.create(ctx, { size: 16 }), InvalidValue);
    throws(() => CommandQueue.create(ctx, { properties: [CL.QUEUE_PROPERTIES, 4] }), InvalidValue);
    throws(() => CommandQueue.create(ctx, { properties: [CL.QUEUE_SIZE, 4] }), InvalidValue);
    const urgent = () => CommandQueue.create(ctx, { properties: [CL.QUEUE_PRIORITY_KHR, CL.QUEUE_PRIORITY_HIGH_KHR] });
    if (ctx.device.extensions.has('cl_khr_priority_hints')) {
      using queue = urgent();
      equal(queue.propertiesArray[0], BigInt(CL.QUEUE_PRIORITY_KHR));
    } else throws(urgent, Unsupported);
    throws(() => CommandQueue.create(ctx, { outOfOrder: 1 as never }), TypeError);
    throws(() => CommandQueue.create(plain as never), TypeError);
    throws(
      () => plain.makeDefault(),
      (error) => error instanceof Unsupported || error instanceof InvalidCommandQueue,
    );
    if (!has('device-queues'))
      for (const onDevice of [true, 'default'] as const)
        throws(() => CommandQueue.create(ctx, { onDevice }), Unsupported);
  },

  'a kernel enqueues another on an on-device queue': {
    needs: ['device-queues'],
    run() {
      using ctx = Context.create({ profiling: true });
      using queue = CommandQueue.create(ctx, { onDevice: 'default', size: 1 << 16 });
      using again = CommandQueue.create(ctx, { onDevice: 'default' });
      using second = CommandQueue.create(ctx, { onDevice: true });
      ok(again.equals(queue) && ctx.queue.deviceDefault!.equals(queue));
      equal(queue.size, 1 << 16);
      using program = Program.build(
        ctx,
        `void spawn(queue_t queue, global int* x) {
          enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), ^{ x[get_global_id(0)] += get_global_id(0); });
        }
        kernel void by_default(global int* x) { spawn(get_default_queue(), x); }
        kernel void given(global int* x, queue_t queue) { spawn(queue, x); }`,
      );
      using byDefault = program.kernel('by_default');
      using given = program.kernel('given');
      using x = DeviceBuffer.create(ctx, 'int', 4);
      using ran = byDefault.enqueue(1, x);
      given.run(1, x, second);
      deepEqual([...x.read()], [0, 2, 4, 6]);
      ok(ran.profile().completed >= ran.profile().ended);
      second.makeDefault();
      ok(ctx.queue.deviceDefault!.equals(second));
      for (const call of [() => x.read({ queue }), () => queue.finish(), () => queue.enqueueMarker()])
        throws(call, InvalidCommandQueue);
      throws(() => CommandQueue.create(ctx, { onDevice: true, size: 2 ** 40 }), InvalidValue);
      second.dispose();
      byDefault.run(1, x);
      deepEqual([...x.read()], [0, 3, 6, 9]);
    },
  },

  async 'foreign contexts, queues and events are wrapped and adopted'({ ctx: ours }) {
    const device = ours.device.handle;
    const contextHandle = cl.clCreateContext(null, 1, BigUint64Array.of(device), null, null, null)!;
    using wrapped = Context.fromHandle(contextHandle);
    equal(wrapped.referenceCount, 2);
    using ctx = Context.adopt(contextHandle);
    ok(ctx.equals(wrapped) && ctx.device.equals(ours.device));
    equal(ctx.referenceCount, 2);

    const queueHandle = cl.clCreateCommandQueue(contextHandle, device, CL.QUEUE_PROFILING_ENABLE, null)!;
    throws(() => CommandQueue.adopt(ours, queueHandle), InvalidContext);
    throws(() => CommandQueue.adopt(ctx, contextHandle), InvalidValue);
    using queue = CommandQueue.adopt(ctx, queueHandle);
    using twin = CommandQueue.fromHandle(ctx, queueHandle);
    deepEqual([twin.equals(queue), queue.referenceCount, queue.handle], [true, 2, queueHandle]);

    using x = DeviceBuffer.create(ctx, 'int', 1);
    const out = new BigUint64Array(1);
    equal(cl.clEnqueueFillBuffer(queueHandle, x.handle, Int32Array.of(8), 4, 0, 4, 0, null, out), 0);
    throws(() => UserEvent.fromHandle(ctx, out[0]!), TypeError);
    throws(() => DeviceEvent.fromHandle(ours, out[0]!), InvalidContext);
    using filled = DeviceEvent.adopt(ctx, out[0]!);
    await filled.waitAsync();
    deepEqual([x.read({ after: [filled] })[0], filled.commandType, filled.queue], [8, 'fill_buffer', null]);
    ok(filled.profile().durationMs >= 0);
    using plain = ctx.queue.enqueueMarker();
    using same = DeviceEvent.fromHandle(ctx, plain.handle);
    ok(same.equals(plain) && same.queue!.equals(ctx.queue));
    for (const handle of [0n, 5, null]) throws(() => Context.fromHandle(handle as never));
  },

  async 'a foreign user event fails on disposal only if it was adopted'({ ctx }) {
    const handle = cl.clCreateUserEvent(ctx.handle, null)!;
    const wrapped = DeviceEvent.fromHandle(ctx, handle);
    ok(wrapped instanceof UserEvent);
    const wait = wrapped.waitAsync();
    wrapped.dispose();
    ok(await isPending(wait));
    UserEvent.adopt(ctx, handle).dispose();
    match(String(await wait.catch((error) => error)), /disposed unset/);
  },

  'what a context lends is usable as long as it is'() {
    const ctx = Context.create();
    const { queue } = ctx;
    queue.dispose();
    throws(() => queue.move(), TypeError);
    using kept = queue.retain();
    ctx.dispose();
    throws(() => queue.finish(), UseAfterDispose);
    using x = DeviceBuffer.from(kept.context, Int32Array.of(2));
    equal(x.read({ queue: kept })[0], 2);
    ok(kept.context.queue.equals(kept));
  },

  'cached values are made once, are no leaks, and go when evicted or with the context'() {
    const ctx = Context.create();
    const owners = liveResources().length;
    const make = () => DeviceBuffer.create(ctx, 'int', 4);
    const first = ctx.cached('a', make);
    first.dispose();
    ok(ctx.cached('a', make).equals(first));
    deepEqual([ctx.allocatedBytes, liveResources().length], [16, owners]);
    throws(() => ctx.cached('b', () => (make(), JSON.parse('{'))), SyntaxError);
    equal(ctx.allocatedBytes, 16);
    using kept = first.retain();
    ctx.evict('a');
    ctx.evict('unknown');
    notEqual(ctx.cached('a', make).handle, kept.handle);
    kept.dispose();
    throws(() => first.read(), UseAfterDispose);
    let disposals = 0;
    const { x } = ctx.cached(make, () => ({ x: make(), [Symbol.dispose]: () => disposals++ }));
    throws(() => ctx.cached('c', 5 as never), TypeError);
    ctx.dispose();
    deepEqual([disposals, x.disposed], [1, true]);
  },
};

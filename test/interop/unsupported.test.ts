import { expect, test } from 'vitest';
import { has, needs } from '../support/capabilities.js';
import { childJson } from '../support/child.js';
import { layerEnv } from '../support/layer.js';

// In a child, as these calls crash some drivers; under the plain layer, which adds no extension and logs every call.
test('without the extensions, every call throws Unsupported before it reaches the driver', async (t) => {
  needs(t, 'layer');
  const real = (['cl_khr_gl_sharing', 'cl_khr_external_memory', 'cl_khr_semaphore'] as const).some(has);
  t.skip(real, 'needs a driver without the sharing extensions');
  const script = `
    import { closeSync } from 'node:fs';
    import { Context } from 'cl4ts';
    import * as interop from 'cl4ts/interop';
    import { dmaFile, layer } from './interop/rig.js';
    using ctx = Context.create();
    const { fd } = dmaFile(64);
    const image = { channelOrder: 'rgba', channelType: 'float', width: 2, height: 2 };
    const properties = interop.glSharing({ context: 8, eglDisplay: 8 });
    const attempts = [
      () => interop.importBuffer(ctx, 'int', 4, { opaqueFd: fd }),
      () => interop.importBuffer(ctx, 'int', 4, { dmaBuf: fd }),
      () => interop.importImage(ctx, { opaqueFd: fd, ...image }),
      () => interop.Semaphore.create(ctx),
      () => interop.Semaphore.import(ctx, { opaqueFd: fd }),
      () => interop.Semaphore.import(ctx, { syncFd: -1 }),
      () => interop.Semaphore.fromHandle(ctx, 65536n),
      () => interop.Semaphore.adopt(ctx, 65536n),
      () => Context.create({ properties }),
      () => interop.glDevice(properties),
      () => interop.glDevices(properties),
      () => interop.importGLBuffer(ctx, 'int', 1),
      () => interop.importGLTexture(ctx, 1),
      () => interop.importGLRenderbuffer(ctx, 1),
    ];
    const errors = [];
    const calls = layer.calls(() => {
      for (const attempt of attempts) try { attempt(); } catch (error) { errors.push(String(error)); }
    });
    closeSync(fd);
    console.log(JSON.stringify({ errors, calls }));`;
  const { errors, calls } = await childJson<Record<string, string[]>>(script, { env: layerEnv() });
  expect(errors).toEqual(Array.from({ length: 14 }, () => expect.stringMatching(/^Unsupported.*cl_khr_/s)));
  expect(calls!.filter((call) => !/^clGet(Device|Platform)(Info|IDs)$/.test(call))).toEqual([]);
});

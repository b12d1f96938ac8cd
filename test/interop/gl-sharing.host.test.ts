import { glDevice, glSharing } from 'cl4ts/interop';
import { expect, test } from 'vitest';

test('glSharing lists what the specification asks for each window system', () => {
  expect(glSharing({ context: 1n, eglDisplay: 2 })).toEqual([0x2008, 1n, 0x2009, 2n]);
  expect(glSharing({ context: 1n, glxDisplay: 2n })).toEqual([0x2008, 1n, 0x200a, 2n]);
  expect(glSharing({ context: 1n, wglHdc: -2 })).toEqual([0x2008, 1n, 0x200b, 2n ** 64n - 2n]);
  expect(glSharing({ cglShareGroup: 3n })).toEqual([process.platform === 'darwin' ? 0x10000000 : 0x200c, 3n]);
});

test.for([
  [{ context: 1n }, /exactly one of/],
  [{ context: 1n, eglDisplay: 2n, glxDisplay: 3n }, /exactly one of/],
  [{ context: 1n, cglShareGroup: 2n }, /no context/],
  [{ eglDisplay: 2n }, /context must be a handle/],
  [{ context: null, eglDisplay: 2n }, /context must be a handle/],
  [{ context: 1n, eglDisplay: 0n }, /eglDisplay must be a handle/],
  [{ context: 2n ** 64n + 1n, eglDisplay: 2n }, /context must be a handle/],
  [{ context: 1n, egldisplay: 2n }, /Did you mean "eglDisplay"/],
] as const)('glSharing refuses %o', ([gl, message]) => {
  expect(() => glSharing(gl as never)).toThrow(message);
});

test('glDevice refuses a list that names no OpenGL context', () => {
  expect(() => glDevice([])).toThrow(/the result of glSharing/);
});

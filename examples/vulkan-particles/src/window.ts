// A GLFW window for Vulkan to present in.
import koffi from 'koffi';
import { loadLibrary } from './library.js';
import type { Size } from './render/camera.js';
import type { Scope } from './scope.js';
import { VulkanError } from './vulkan/api.js';
import type { Presenter } from './vulkan/gpu.js';

/** What the user does. Its methods are called from inside `poll`. */
export interface Listener {
  /** A typed character, or 'escape', 'up' or 'down'. */
  key(key: string): void;
  scroll(notches: number): void;
  drag(dx: number, dy: number): void;
}

export interface Window extends Presenter {
  /** In pixels. */
  size(): Size;
  setTitle(title: string): void;
  listen(listener: Listener): void;
  /** Delivers pending input, and says whether the window should stay open. While minimised, it waits a little. */
  poll(): boolean;
}

const GLFW = { CLIENT_API: 0x22001, NO_API: 0, ICONIFIED: 0x20002, RELEASE: 0, LEFT_BUTTON: 0 };
const NAMED_KEYS: Partial<Record<number, string>> = { 256: 'escape', 264: 'down', 265: 'up' };

export function openWindow(scope: Scope, { width, height }: Size): Window {
  const glfw = loadLibrary('GLFW', { linux: 'libglfw.so.3', darwin: 'libglfw.3.dylib', win32: 'glfw3.dll' });
  function fail(what: string): never {
    const reason = [''];
    glfw.func('int glfwGetError(_Out_ const char **)')(reason);
    throw new Error(`${what} (${reason[0]}).`);
  }

  if (!glfw.func('int glfwInit()')()) fail('The window needs a display; `npm run smoke` does not');
  scope.defer(glfw.func('void glfwTerminate()'));
  const count = Uint32Array.of(0);
  const names = glfw.func('void *glfwGetRequiredInstanceExtensions(uint32_t *)')(count);
  if (!names) fail("Vulkan cannot present here. Install your GPU's Vulkan driver, or Mesa's");
  glfw.func('void glfwWindowHint(int, int)')(GLFW.CLIENT_API, GLFW.NO_API);
  const createWindow = glfw.func('void *glfwCreateWindow(int, int, const char *, void *, void *)');
  const window: bigint = createWindow(width, height, 'cl4ts galaxy', null, null) ?? fail('The window did not open');

  const getSize = glfw.func('void glfwGetFramebufferSize(void *, _Out_ int *, _Out_ int *)');
  const getAttribute = glfw.func('int glfwGetWindowAttrib(void *, int)');
  const getButton = glfw.func('int glfwGetMouseButton(void *, int)');
  const setTitle = glfw.func('void glfwSetWindowTitle(void *, const char *)');
  const pollEvents = glfw.func('void glfwPollEvents()');
  const waitEvents = glfw.func('void glfwWaitEventsTimeout(double)');
  const shouldClose = glfw.func('int glfwWindowShouldClose(void *)');

  function on(event: string, params: string[], handler: (...args: number[]) => void): void {
    const type = koffi.pointer(koffi.proto('void', ['void *', ...params]));
    const callback = koffi.register((_: bigint, ...args: number[]) => handler(...args), type);
    const set = glfw.func(`void *glfwSet${event}Callback(void *, void *)`);
    set(window, callback);
    scope.defer(() => {
      set(window, null);
      koffi.unregister(callback);
    });
  }

  return {
    instanceExtensions: koffi.decode(names, 'const char *', count[0]!),
    createSurface(instance) {
      const surface = BigUint64Array.of(0n);
      const code = glfw.func('int glfwCreateWindowSurface(void *, void *, void *, void *)')(
        instance,
        window,
        null,
        surface,
      );
      if (code < 0) throw new VulkanError(code, 'glfwCreateWindowSurface');
      return surface[0]!;
    },
    size() {
      const [width, height] = [[0], [0]];
      getSize(window, width, height);
      return { width: width[0]!, height: height[0]! };
    },
    setTitle: (title) => setTitle(window, title),
    listen(listener) {
      let [lastX, lastY] = [0, 0];
      // Characters, unlike key codes, follow the keyboard's layout.
      on('Char', ['uint32_t'], (point) => listener.key(String.fromCodePoint(point).toLowerCase()));
      on('Key', ['int', 'int', 'int', 'int'], (code, _scan, action) => {
        if (action !== GLFW.RELEASE && NAMED_KEYS[code]) listener.key(NAMED_KEYS[code]);
      });
      on('Scroll', ['double', 'double'], (_x, y) => listener.scroll(y));
      on('CursorPos', ['double', 'double'], (x, y) => {
        if (getButton(window, GLFW.LEFT_BUTTON)) listener.drag(x - lastX, y - lastY);
        [lastX, lastY] = [x, y];
      });
    },
    poll() {
      if (getAttribute(window, GLFW.ICONIFIED)) waitEvents(0.25);
      else pollEvents();
      return !shouldClose(window);
    },
  };
}

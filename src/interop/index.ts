// Sharing memory with Vulkan and OpenGL. See docs/interop.md.
export { acquire, acquireAsync, Acquisition } from './acquire.js';
export { importBuffer, importImage } from './external-memory.js';
export type { ExternalMemory, ImportBufferOptions, ImportImageOptions } from './external-memory.js';
export { type GLContext, glDevice, glDevices, type GLHandle, glSharing } from './gl-context.js';
export { glObjectInfo, glTextureInfo, importGLBuffer, importGLRenderbuffer, importGLTexture } from './gl-objects.js';
export type {
  GLImportOptions,
  GLObjectInfo,
  GLObjectType,
  GLTextureInfo,
  GLTextureOptions,
  GLTextureTarget,
} from './gl-objects.js';
export type { SemaphoreFdKind } from './semaphore-state.js';
export { type ExternalSemaphore, Semaphore, type SemaphoreOptions } from './semaphore.js';
export type { SharedMemory } from './sharing.js';

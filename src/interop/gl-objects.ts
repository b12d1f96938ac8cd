import { type ElementType, layoutOf } from '../elements/index.js';
import { check, created, status } from '../errors/check.js';
import { InvalidContext, InvalidGlObject, InvalidMipLevel } from '../errors/generated/codes.js';
import { checkOptions, oneOf } from '../errors/options.js';
import { whole } from '../errors/ranges.js';
import { contextOf } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { Context } from '../execution/context.js';
import { type Access, accessFlags } from '../memory/access.js';
import { DeviceBuffer } from '../memory/buffer.js';
import { requireImages } from '../memory/image-format.js';
import { DeviceImage } from '../memory/image.js';
import type { MemoryState } from '../memory/memory-state.js';
import { int, nameOf, oneOf as enumFormat } from '../queries/formats.js';
import { contextQueries, query } from '../queries/index.js';
import type { Format } from '../queries/query.js';
import { cl } from '../raw/commands.js';
import { CL } from '../raw/generated/constants.js';
import { askExtension, callsOf } from './extension-calls.js';
import { namesGLContext } from './gl-context.js';
import { Handover, share, type SharedMemory, shareOf } from './sharing.js';

const TARGETS = {
  texture_1d: 0x0de0,
  texture_1d_array: 0x8c18,
  texture_buffer: 0x8c2a,
  texture_2d: 0x0de1,
  texture_2d_array: 0x8c1a,
  texture_rectangle: 0x84f5,
  texture_3d: 0x806f,
  texture_cube_map_positive_x: 0x8515,
  texture_cube_map_negative_x: 0x8516,
  texture_cube_map_positive_y: 0x8517,
  texture_cube_map_negative_y: 0x8518,
  texture_cube_map_positive_z: 0x8519,
  texture_cube_map_negative_z: 0x851a,
} as const;

const OBJECT_TYPES = {
  buffer: CL.GL_OBJECT_BUFFER,
  texture_1d: CL.GL_OBJECT_TEXTURE1D,
  texture_1d_array: CL.GL_OBJECT_TEXTURE1D_ARRAY,
  texture_buffer: CL.GL_OBJECT_TEXTURE_BUFFER,
  texture_2d: CL.GL_OBJECT_TEXTURE2D,
  texture_2d_array: CL.GL_OBJECT_TEXTURE2D_ARRAY,
  texture_3d: CL.GL_OBJECT_TEXTURE3D,
  renderbuffer: CL.GL_OBJECT_RENDERBUFFER,
} as const;

/** An OpenGL texture target: its C name in lower case, without `GL_`. */
export type GLTextureTarget = keyof typeof TARGETS;

/** A `cl_gl_object_type`. A texture's is spelt as its `GLTextureTarget` is. */
export type GLObjectType = keyof typeof OBJECT_TYPES;

/** The options of `importGLBuffer` and `importGLRenderbuffer`. */
export interface GLImportOptions {
  /** What kernels may do; by default `'read_write'`. */
  readonly access?: Access;
}

/** Which part of a texture an image is. */
export interface GLTextureInfo {
  /** The texture's target, or the face of a cube map. */
  readonly target: GLTextureTarget;
  /** The mipmap level. */
  readonly mipLevel: number;
}

/** The options of `importGLTexture`. By default it takes level 0 of a `'texture_2d'`. */
export interface GLTextureOptions extends GLImportOptions, Partial<GLTextureInfo> {}

/** The OpenGL object behind a buffer or image. */
export interface GLObjectInfo {
  /** What kind of object it is. */
  readonly type: GLObjectType;
  /** Its OpenGL name. */
  readonly id: number;
}

/** Without these checks, drivers crash or end the process. */
function glContextOf(ctx: Context, method: string): ContextState {
  const context = contextOf(ctx);
  for (const device of context.devices) {
    if (!device.meets({ extension: 'cl_APPLE_gl_sharing' })) device.require({ extension: 'cl_khr_gl_sharing' }, method);
  }
  if (namesGLContext(query(context, contextQueries.properties))) return context;
  const fix = 'Make it with Context.create({ properties: glSharing(...) })';
  throw new InvalidContext(`${context.toString()} shares with no OpenGL context. ${fix}.`, method);
}

function objectName(id: number, call: string): number {
  if (whole(id, 'id', call, InvalidGlObject, 1) < 2 ** 32) return id;
  throw new InvalidGlObject(`id is ${id}, but OpenGL's names have 32 bits.`, call);
}

function importObject<M extends { readonly resource: MemoryState }>(
  context: ContextState,
  call: string,
  create: () => bigint | null,
  adopt: (handle: bigint) => M,
): M {
  const handover = new Handover(context, 'gl');
  const handle = created(create(), call, context);
  try {
    const memory = adopt(handle);
    share(memory.resource, handover);
    return memory;
  } catch (error) {
    context.whenReleasable(() => cl.clReleaseMemObject(handle));
    throw error;
  }
}

/** All of an OpenGL buffer object, which must have its storage, as elements of `type`; usable while acquired. You own it. */
export function importGLBuffer<T extends ElementType>(
  ctx: Context,
  type: T,
  id: number,
  options: GLImportOptions = {},
): DeviceBuffer<T> {
  const call = 'clCreateFromGLBuffer';
  const context = glContextOf(ctx, 'importGLBuffer');
  layoutOf(type);
  checkOptions(options, ['access'], 'importGLBuffer');
  const create = (): bigint | null =>
    callsOf(context, call)[call](context.handle, accessFlags(options), objectName(id, call), status);
  return importObject(context, call, create, (handle) => DeviceBuffer.adopt(ctx, handle, type));
}

/** One level of an OpenGL texture, which must be complete, as an image; usable while acquired. You own it. */
export function importGLTexture(ctx: Context, id: number, options: GLTextureOptions = {}): DeviceImage {
  const call = 'clCreateFromGLTexture';
  const context = glContextOf(ctx, 'importGLTexture');
  checkOptions(options, ['access', 'target', 'mipLevel'], 'importGLTexture');
  requireImages(context, call);
  const { target = 'texture_2d', mipLevel = 0 } = options;
  const part = [oneOf(TARGETS, target, 'target'), whole(mipLevel, 'mipLevel', call, InvalidMipLevel)] as const;
  if (mipLevel >= 32) throw new InvalidMipLevel(`No texture has a mipLevel of ${mipLevel}.`, call);
  const create = (): bigint | null =>
    callsOf(context, call)[call](context.handle, accessFlags(options), ...part, objectName(id, call), status);
  return importObject(context, call, create, (handle) => DeviceImage.adopt(ctx, handle));
}

/** An OpenGL renderbuffer, which must have its storage, as a 2D image; usable while acquired. You own it. */
export function importGLRenderbuffer(ctx: Context, id: number, options: GLImportOptions = {}): DeviceImage {
  const call = 'clCreateFromGLRenderbuffer';
  const context = glContextOf(ctx, 'importGLRenderbuffer');
  checkOptions(options, ['access'], 'importGLRenderbuffer');
  requireImages(context, call);
  const create = (): bigint | null =>
    callsOf(context, call)[call](context.handle, accessFlags(options), objectName(id, call), status);
  return importObject(context, call, create, (handle) => DeviceImage.adopt(ctx, handle));
}

function glMemoryOf(value: SharedMemory, call: string): MemoryState {
  const { memory, handover } = shareOf(value, 'The first argument', call);
  if (handover.api === 'gl') return memory;
  throw new InvalidGlObject(`${memory.toString()} was not imported from OpenGL.`, call);
}

/** The OpenGL object that a buffer or image was imported from. */
export function glObjectInfo(imported: SharedMemory): GLObjectInfo {
  const call = 'clGetGLObjectInfo';
  const memory = glMemoryOf(imported, call);
  const [type, id] = [new Uint32Array(1), new Uint32Array(1)];
  check(callsOf(memory.context, call)[call](memory.handle, type, id), call, memory);
  return { type: nameOf(OBJECT_TYPES, type[0]!), id: id[0]! };
}

/** The target and level that an image was imported from. It throws `InvalidGlObject` unless that was a texture. */
export function glTextureInfo(imported: DeviceImage): GLTextureInfo {
  const call = 'clGetGLTextureInfo';
  const { context, handle } = glMemoryOf(imported, call);
  const getInfo = callsOf(context, call)[call];
  const ask = <T>(param: number, format: Format<T>): T =>
    askExtension(call, format, (...answer) => getInfo(handle, param, ...answer));
  return { target: ask(CL.GL_TEXTURE_TARGET, enumFormat(TARGETS)), mipLevel: ask(CL.GL_MIPMAP_LEVEL, int) };
}

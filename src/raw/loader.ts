import { type Library, openLibrary } from './koffi.js';
import { convention } from './signature.js';

export type { Library };

/** No OpenCL library could be loaded. */
export class LoaderNotFound extends Error {
  override readonly name = 'LoaderNotFound';
  /** Each library that was tried, with the reason it failed. */
  readonly tried: readonly string[];

  constructor(tried: readonly string[]) {
    super(`No OpenCL library could be loaded. Tried:\n${tried.map((attempt) => `  ${attempt}`).join('\n')}`);
    this.tried = tried;
  }
}

/** Where a system keeps its OpenCL loader, likeliest first. */
export function candidates(platform: string, arch: string): string[] {
  if (platform === 'win32') return ['OpenCL.dll'];
  if (platform === 'darwin') return ['/System/Library/Frameworks/OpenCL.framework/OpenCL', 'libOpenCL.dylib'];
  if (platform !== 'android') return ['libOpenCL.so.1', 'libOpenCL.so'];
  const lib = arch.endsWith('64') ? 'lib64' : 'lib';
  const files = ['libOpenCL.so', 'egl/libGLES_mali.so', 'libPVROCL.so'];
  return ['libOpenCL.so', ...files.flatMap((file) => [`/vendor/${lib}/${file}`, `/system/vendor/${lib}/${file}`])];
}

const RTLD_LAZY = 1;

/** Takes a reference that is never given back: koffi closes its own when a Worker ends, under running driver threads. */
function keepLoaded(path: string): void {
  if (process.platform === 'win32')
    openLibrary('kernel32.dll').func(convention, 'LoadLibraryW', 'void *', ['str16'])(path);
  else openLibrary(null).func('dlopen', 'void *', ['str', 'int'])(path, RTLD_LAZY);
}

function load(): Library {
  const override = process.env.CL4TS_LIBRARY;
  const tried: string[] = [];
  for (const path of override ? [override] : candidates(process.platform, process.arch)) {
    try {
      const opened = openLibrary(path);
      // Any library opens; only an OpenCL one has this.
      opened.symbol('clGetPlatformIDs');
      keepLoaded(path);
      return opened;
    } catch (error) {
      tried.push(`${path}${override ? ' (from CL4TS_LIBRARY)' : ''}: ${(error as Error).message}`);
    }
  }
  throw new LoaderNotFound(tried);
}

let loaded: Library | undefined;

/**
 * The OpenCL loader, opened on first use and kept for the life of the process: never unload it.
 * `CL4TS_LIBRARY` names the one library to try instead of the system's.
 * @throws LoaderNotFound
 */
export function library(): Library {
  return (loaded ??= load());
}

/** The address of a symbol that the loader exports, or `null`. */
export function exported(name: string): bigint | null {
  const loader = library();
  try {
    return loader.symbol(name) as bigint;
  } catch {
    return null;
  }
}

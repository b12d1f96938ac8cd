import koffi, { type LibraryHandle } from 'koffi';

/** Opens a shared library by the name it has on this system. */
export function loadLibrary(title: string, files: Record<'linux' | 'darwin' | 'win32', string>): LibraryHandle {
  const file = files[process.platform as keyof typeof files] ?? files.linux;
  try {
    return koffi.load(file);
  } catch (cause) {
    throw new Error(`${title} is not installed: ${file} did not load. The README lists what is needed.`, { cause });
  }
}

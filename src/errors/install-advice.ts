/** How one family of Linux distributions installs the OpenCL loader and PoCL, a driver that runs on any CPU. */
export interface Distribution {
  name: string;
  /** The values of `ID` or `ID_LIKE` in os-release that mean this family. */
  ids: readonly string[];
  /** Refreshes the package lists, where installing does not. */
  refresh?: readonly string[];
  install: readonly string[];
  /** The option of `install` that answers its questions. */
  assumeYes: string;
  packages: readonly string[];
}

/** The distributions that `cl4ts setup` can install on. */
export const DISTRIBUTIONS: readonly Distribution[] = [
  {
    name: 'Debian, Ubuntu',
    ids: ['debian', 'ubuntu'],
    refresh: ['apt-get', 'update'],
    install: ['apt-get', 'install'],
    assumeYes: '-y',
    packages: ['ocl-icd-libopencl1', 'pocl-opencl-icd'],
  },
  { name: 'Fedora', ids: ['fedora'], install: ['dnf', 'install'], assumeYes: '-y', packages: ['ocl-icd', 'pocl'] },
  {
    name: 'Arch',
    ids: ['arch'],
    install: ['pacman', '-S', '--needed'],
    assumeYes: '--noconfirm',
    packages: ['ocl-icd', 'pocl'],
  },
  {
    name: 'openSUSE',
    ids: ['opensuse', 'suse'],
    install: ['zypper', 'install'],
    assumeYes: '-y',
    packages: ['libOpenCL1', 'pocl'],
  },
];

const OTHER_SYSTEMS: Partial<Record<string, string>> = {
  darwin: 'macOS includes OpenCL 1.2, so there is nothing to install. A virtual machine may have no device.',
  win32:
    "On Windows, OpenCL comes with the graphics driver: install the current one from your GPU's maker. " +
    'Without a GPU, install an OpenCL runtime for your CPU.',
  android: "On Android, OpenCL comes with the device's firmware or not at all. Set CL4TS_LIBRARY to its libOpenCL.so.",
};

/** Where a Linux loader looks for drivers, unless the environment names another folder. */
export const SYSTEM_VENDORS = '/etc/OpenCL/vendors';

/** What to do first, if a variable would hide even a driver that was just installed. */
export function overrideAdvice(): string | undefined {
  const { CL4TS_LIBRARY: library, OCL_ICD_VENDORS: vendors } = process.env;
  if (library) return `CL4TS_LIBRARY (${library}) replaces any installed loader. Correct CL4TS_LIBRARY, or unset it.`;
  if (!vendors || vendors.replace(/\/+$/, '') === SYSTEM_VENDORS) return undefined;
  return `OCL_ICD_VENDORS hides every installed driver outside ${vendors}. Correct OCL_ICD_VENDORS, or unset it.`;
}

/** How to get an OpenCL driver, for an error message. On Linux it covers every distribution, or `only` one. */
export function installAdvice(platform: string = process.platform, only?: Distribution): string {
  return (
    overrideAdvice() ??
    OTHER_SYSTEMS[platform] ??
    [
      "For a GPU, install its maker's OpenCL driver. For one that runs on any CPU, run `npx cl4ts setup`, or:",
      ...(only ? [only] : DISTRIBUTIONS).map(
        ({ name, install, packages }) => `  ${name}: sudo ${[...install, ...packages].join(' ')}`,
      ),
    ].join('\n')
  );
}

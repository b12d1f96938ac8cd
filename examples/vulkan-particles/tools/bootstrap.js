// Installs what the example needs, or with --tests what its tests need too. Plain JavaScript, because on a fresh clone
// nothing can run TypeScript yet.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const example = join(import.meta.dirname, '..');
const library = join(example, '../..');

function fail(message) {
  console.error(message);
  process.exit(1);
}

function succeeds([command, ...args], cwd = example) {
  return spawnSync(command, args, { cwd, stdio: 'inherit' }).status === 0;
}

function run(command, cwd) {
  if (!succeeds(command, cwd)) fail(`\`${command.join(' ')}\` failed.`);
}

const npm = (...args) => [process.execPath, process.env.npm_execpath, ...args];

/** Enter alone means yes; Ctrl-C and the end of input mean no. */
async function confirmed() {
  const terminal = createInterface({ input: process.stdin, output: process.stdout, prompt: 'Continue? [Y/n] ' });
  terminal.prompt();
  const { done, value } = await terminal[Symbol.asyncIterator]().next();
  terminal.close();
  return !done && /^(y|yes|)$/i.test(value.trim());
}

/** The Debian packages to install. Other systems get none: the program says what it cannot find. */
function missingPackages() {
  const states = spawnSync('dpkg-query', ['-W', '-f', '${db:Status-Status} ${Package}, ${Provides},\n'], {
    encoding: 'utf8',
    maxBuffer: Infinity,
  });
  if (process.platform !== 'linux' || states.error) return [];
  const lines = states.stdout.split('\n').filter((line) => line.startsWith('installed '));
  const present = new Set(lines.flatMap((line) => line.split(/[ ,]+/)));
  const wanted = ['libvulkan1', 'libglfw3', 'glslang-tools'];
  if (process.argv.includes('--tests')) {
    wanted.push('mesa-vulkan-drivers', 'vulkan-validationlayers', 'pocl-opencl-icd', 'xvfb', 'xdotool');
    wanted.push('gcc', 'libc6-dev', 'libvulkan-dev', 'opencl-c-headers');
  } else if (!present.has('vulkan-icd') && !existsSync('/etc/vulkan/icd.d/nvidia_icd.json')) {
    wanted.push('mesa-vulkan-drivers');
  }
  return wanted.filter((name) => !present.has(name));
}

async function installPackages(packages) {
  // Off a terminal nobody can type a password, so sudo must fail rather than wait for one.
  const sudo = process.getuid() === 0 ? [] : process.stdin.isTTY ? ['sudo'] : ['sudo', '-n'];
  const refresh = [...sudo, 'apt-get', 'update'];
  const install = [
    ...sudo,
    'apt-get',
    'install',
    '-y',
    '--no-install-recommends',
    '-o',
    'DPkg::Lock::Timeout=300',
    ...packages,
  ];
  console.log(`Some system packages are missing. This installs them:\n  ${refresh.join(' ')}\n  ${install.join(' ')}`);
  if (process.stdin.isTTY && !(await confirmed())) fail('Nothing was installed.');
  // One unreachable source fails a refresh, and the packages may well come from another.
  succeeds(refresh);
  run(install);
}

function libraryIsBuilt() {
  const changed = (path) => statSync(join(library, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const built = changed('dist/index.js');
  return readdirSync(join(library, 'src'), { recursive: true }).every((path) => changed(join('src', path)) < built);
}

const packages = missingPackages();
if (packages.length > 0) await installPackages(packages);

// The library's dependencies, and an OpenCL driver if there is none.
run(npm('run', '--silent', 'setup'), library);
if (!libraryIsBuilt()) {
  console.log('Building cl4ts.');
  run(npm('run', '--silent', 'build'), library);
}

const { dependencies, devDependencies } = JSON.parse(readFileSync(join(example, 'package.json'), 'utf8'));
if (
  Object.keys({ ...dependencies, ...devDependencies }).some((name) => !existsSync(join(example, 'node_modules', name)))
) {
  console.log("Installing the example's npm dependencies.");
  run(npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'));
}

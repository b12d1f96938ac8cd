// The layer is the judge of the other scenarios, so it must refuse what the specification forbids.
import { closeSync } from 'node:fs';
import { extension } from 'cl4ts/raw';
import {
  buffer,
  cl,
  CL,
  code,
  context,
  device,
  handles,
  kernel,
  launch,
  ok,
  out,
  queue,
  setBuffer,
} from '../layer/rig.js';
import { assert, dmaFile, flagged, layer, peer } from './rig.js';

const platform = out((into) => cl.clGetPlatformIDs(1, into, null));
const khr = extension(platform) as Required<ReturnType<typeof extension>>;
const list = (...entries: (number | bigint)[]) => BigUint64Array.from([...entries, 0], BigInt);
const codeOf = (made: bigint | null) => (made ? CL.SUCCESS : code[0]!);

console.log('property lists of memory');
using file = dmaFile(64);
const fd = file.export();
const DMA = [CL.EXTERNAL_MEMORY_HANDLE_DMA_BUF_KHR, fd];
const importing = (properties: BigUint64Array, flags = 0, host: Uint8Array | null = null) =>
  cl.clCreateBufferWithProperties(context, properties, flags, 64, host, code);
flagged(codeOf(importing(list(...DMA, ...DMA))), CL.INVALID_PROPERTY, /more than one/);
flagged(codeOf(importing(list(...DMA, 0x1234, 1))), CL.INVALID_PROPERTY, /unknown/);
flagged(codeOf(importing(list(CL.MEM_DEVICE_HANDLE_LIST_KHR, device, 0))), CL.INVALID_PROPERTY, /without/);
flagged(codeOf(importing(list(...DMA, CL.MEM_DEVICE_HANDLE_LIST_KHR, context, 0))), CL.INVALID_DEVICE, /context/);
flagged(codeOf(importing(list(...DMA), CL.MEM_ALLOC_HOST_PTR)), CL.INVALID_VALUE, /flag/);
flagged(codeOf(importing(list(...DMA), 0, new Uint8Array(64))), CL.INVALID_HOST_PTR, /host pointer/);

console.log('use without acquire');
const mem = importing(list(...DMA, CL.MEM_DEVICE_HANDLE_LIST_KHR, device, 0))!;
const part = cl.clCreateSubBuffer(mem, 0, CL.BUFFER_CREATE_TYPE_REGION, handles(0n, 4n), code)!;
const [plain, set] = [buffer(), kernel()];
ok(setBuffer(set, mem));
const acquire = (target = mem) => khr.clEnqueueAcquireExternalMemObjectsKHR(queue, 1, handles(target), 0, null, null);
const release = () => khr.clEnqueueReleaseExternalMemObjectsKHR(queue, 1, handles(mem), 0, null, null);
const uses = [
  () => cl.clEnqueueReadBuffer(queue, part, CL.TRUE, 0, 4, new Int32Array(1), 0, null, null),
  () => cl.clEnqueueCopyBuffer(queue, plain, mem, 0, 0, 4, 0, null, null),
  () => launch(set),
];
for (const use of uses) flagged(use(), CL.INVALID_OPERATION, /without being acquired/);
flagged(release(), CL.INVALID_OPERATION, /already released/);
flagged(acquire(plain), CL.INVALID_MEM_OBJECT, /not imported/);
ok(acquire());
flagged(acquire(), CL.INVALID_OPERATION, /already acquired/);
for (const use of uses) ok(use());
ok(cl.clFinish(queue));
assert.equal(file.ints()[0], 0);
ok(release());
ok(cl.clFinish(queue));
assert.equal(file.ints()[0], 7);

console.log('property lists of semaphores');
using other = peer();
const BINARY = [CL.SEMAPHORE_TYPE_KHR, CL.SEMAPHORE_TYPE_BINARY_KHR];
const [OPAQUE, SYNC] = [CL.SEMAPHORE_HANDLE_OPAQUE_FD_KHR, CL.SEMAPHORE_HANDLE_SYNC_FD_KHR];
const EXPORT = CL.SEMAPHORE_EXPORT_HANDLE_TYPES_KHR;
const create = (...entries: (number | bigint)[]) =>
  khr.clCreateSemaphoreWithPropertiesKHR(context, list(...entries), code);
flagged(codeOf(create()), CL.INVALID_VALUE, /no type/);
flagged(codeOf(create(...BINARY, ...BINARY)), CL.INVALID_PROPERTY, /repeated/);
flagged(codeOf(create(...BINARY, SYNC, -1, OPAQUE, other.fd)), CL.INVALID_PROPERTY, /repeated/);
flagged(codeOf(create(...BINARY, EXPORT, OPAQUE, SYNC, 0)), CL.INVALID_VALUE, /more than one/);
flagged(codeOf(create(...BINARY, SYNC, -1, EXPORT, SYNC, 0)), CL.INVALID_OPERATION, /both/);
flagged(
  codeOf(create(...BINARY, CL.SEMAPHORE_DEVICE_HANDLE_LIST_KHR, device, device, 0)),
  CL.INVALID_DEVICE,
  /one device/,
);

console.log('misuse of semaphores');
const semaphore = create(...BINARY, EXPORT, OPAQUE, 0)!;
const wait = () => khr.clEnqueueWaitSemaphoresKHR(queue, 1, handles(semaphore), null, 0, null, null);
const signal = () => khr.clEnqueueSignalSemaphoresKHR(queue, 1, handles(semaphore), null, 0, null, null);
const exported = new Int32Array(1);
const exportAs = (type: number) => khr.clGetSemaphoreHandleForTypeKHR(semaphore, device, type, 4, exported, null);
flagged(wait(), CL.INVALID_OPERATION, /without a signal/);
ok(signal());
flagged(signal(), CL.INVALID_OPERATION, /two signals/);
ok(wait());
ok(cl.clFinish(queue));
flagged(exportAs(SYNC), CL.INVALID_VALUE, /made for/);
flagged(khr.clReImportSemaphoreSyncFdKHR(semaphore, null, -1), CL.INVALID_SEMAPHORE_KHR, /not imported/);
ok(exportAs(OPAQUE));
ok(wait());
flagged(khr.clReleaseSemaphoreKHR(semaphore), CL.INVALID_OPERATION, /under a queued command/);
flagged(khr.clRetainSemaphoreKHR(semaphore), CL.INVALID_SEMAPHORE_KHR, /after its last release/);
peer(exported[0]).signal();
closeSync(exported[0]!);
ok(cl.clFinish(queue));
assert.deepEqual(layer.violations(), []);

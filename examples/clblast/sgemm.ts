import { type DeviceBuffer, DeviceEvent } from 'cl4ts';
import koffi from 'koffi';

const LIBRARIES: Partial<Record<string, string>> = { win32: 'clblast.dll', darwin: 'libclblast.dylib' };
const [ROW_MAJOR, NO_TRANSPOSE] = [101, 111];

function loadClblast(): ReturnType<typeof koffi.load> {
  try {
    return koffi.load(LIBRARIES[process.platform] ?? 'libclblast.so.1');
  } catch (cause) {
    throw new Error('CLBlast is not installed. On Debian and Ubuntu: sudo apt-get install libclblast1', { cause });
  }
}

// CLBlast compiles its kernels inside the call, and a compiler needs more stack than koffi gives by default.
koffi.config({ sync_stack_size: 16 * 1024 * 1024 });
const clblast = loadClblast();
const CLBlastSgemm = clblast.func(`int CLBlastSgemm(
  int layout, int transposeA, int transposeB, size_t m, size_t n, size_t k,
  float alpha, void* a, size_t offsetA, size_t strideA, void* b, size_t offsetB, size_t strideB,
  float beta, void* c, size_t offsetC, size_t strideC, void* queue, void* event)`);

/** A matrix in row-major order. */
export interface Matrix {
  buffer: DeviceBuffer<'float'>;
  rows: number;
  columns: number;
}

/** Queues C = alpha A B + beta C on the context's default queue. The caller owns the event. */
export function sgemm(alpha: number, a: Matrix, b: Matrix, beta: number, c: Matrix): DeviceEvent {
  if (a.columns !== b.rows || c.rows !== a.rows || c.columns !== b.columns)
    throw new RangeError('The shapes of the matrices do not fit.');
  const { context } = c.buffer;
  const operand = ({ buffer, columns }: Matrix): unknown[] => [buffer.handle, 0, columns];
  // CLBlast takes a pointer to the queue, and one to where it writes the event.
  const queue = BigUint64Array.of(context.queue.handle);
  const event = new BigUint64Array(1);
  const shape = [ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, c.rows, c.columns, a.columns];
  const status: number = CLBlastSgemm(...shape, alpha, ...operand(a), ...operand(b), beta, ...operand(c), queue, event);
  if (status !== 0) throw new Error(`CLBlastSgemm failed with status ${status}.`);
  // The event comes with a reference that is ours to release, so it is adopted, not retained again.
  return DeviceEvent.adopt(context, event[0]!);
}

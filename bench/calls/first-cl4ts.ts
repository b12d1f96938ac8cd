// From process start to a first result, with cl4ts.
import { Context, DeviceBuffer, Program } from 'cl4ts';

const ctx = Context.create();
const kernel = Program.build(ctx, 'kernel void one(global float* a) { a[get_global_id(0)] = 1; }').kernel('one');
const a = DeviceBuffer.create(ctx, 'float', 64);
kernel.run(64, a);
console.log(a.read()[0]);

// Asks every query of every table, and prints the answers. A driver may exit on one, so this runs as a child.
import assert from 'node:assert/strict';
import * as queries from '../../src/queries/index.js';
import type { Query, Queryable, Requirement } from '../../src/queries/index.js';
import { cl, CL, sizeArray, structs } from 'cl4ts/raw';
import { create, rig } from './rig.js';

using gear = rig(
  'kernel __attribute__((reqd_work_group_size(2, 1, 1))) void twice(global const float4* restrict x) {}',
);
const { platform, device, context, queue, program } = gear;
assert.equal(cl.clBuildProgram(program, 0, null, '-cl-kernel-arg-info', null, null), CL.SUCCESS);
const kernel = create((status) => cl.clCreateKernel(program, 'twice', status));
const buffer = create((status) => cl.clCreateBuffer(context, CL.MEM_READ_ONLY, 48, null, status));
const events = sizeArray(1);
cl.clEnqueueWriteBuffer(queue, buffer, CL.TRUE, 0, 48, new Uint8Array(48), 0, null, events);
cl.clFinish(queue);

function target(handle: bigint): Queryable {
  const table = handle === platform ? queries.platformQueries : queries.deviceQueries;
  const source = handle === platform ? platform : device;
  const { major, minor } = queries.ask(source, table.numericVersion);
  const meets = ({ version = Infinity, extension = '' }: Requirement) =>
    major * 100 + minor * 10 >= version || queries.ask(source, table.extensions).has(extension);
  return { handle, answers: undefined, meets, require: () => assert.fail('unsupported') };
}

const answers: Record<string, Record<string, unknown>> = {};
function sweep(name: Extract<keyof typeof queries, `${string}Queries`>, handle: bigint, input?: bigint | number) {
  const asked = target(handle);
  const entries = Object.entries(Reflect.get(queries, name) as Record<string, Query<unknown>>).map(([key, q]) => {
    try {
      return [key, queries.query(asked, q, input)];
    } catch (error) {
      return [key, { failed: (error as { codeName?: string }).codeName ?? (error as Error).message }];
    }
  });
  answers[name] = Object.fromEntries(entries);
}

sweep('platformQueries', platform);
sweep('deviceQueries', device);
sweep('contextQueries', context);
sweep('queueQueries', queue);
sweep('memQueries', buffer);
sweep('programQueries', program);
sweep('programBuildQueries', program, device);
sweep('kernelQueries', kernel);
sweep('kernelWorkGroupQueries', kernel, device);
sweep('kernelArgQueries', kernel, 0);
sweep('eventQueries', BigInt(events[0]!));
sweep('profilingQueries', BigInt(events[0]!));
if (answers.deviceQueries!.imageSupport) {
  const format = structs.cl_image_format.encode({ image_channel_order: CL.RGBA, image_channel_data_type: CL.FLOAT });
  const shape = structs.cl_image_desc.encode({ image_type: CL.MEM_OBJECT_IMAGE2D, image_width: 5, image_height: 3 });
  sweep(
    'imageQueries',
    create((status) => cl.clCreateImage(context, 0, format, shape, null, status)),
  );
  sweep(
    'samplerQueries',
    create((status) => cl.clCreateSampler(context, CL.FALSE, CL.ADDRESS_CLAMP_TO_EDGE, CL.FILTER_LINEAR, status)),
  );
}
if (answers.deviceQueries!.pipeSupport === true)
  sweep(
    'pipeQueries',
    create((status) => cl.clCreatePipe(context, 0, 4, 16, null, status)),
  );

const plain = (_: string, value: unknown) =>
  typeof value === 'bigint' ? `${value}n` : value instanceof Set || value instanceof Uint8Array ? [...value] : value;
console.log(JSON.stringify(answers, plain));

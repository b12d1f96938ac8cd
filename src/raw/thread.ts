/** Whether this is a Worker. The module is loaded only when that is asked. */
export const inWorker = (): boolean => !process.getBuiltinModule('node:worker_threads').isMainThread;

import { callbackSignatures, type Callbacks } from './generated/callbacks.js';
import { koffi } from './koffi.js';
import { functionType } from './signature.js';

/** koffi never frees a type, so each is made once. */
const pointerTypes: { [Name in keyof Callbacks]?: ReturnType<typeof koffi.pointer> } = {};

/**
 * Makes a C function pointer of a JavaScript function. The caller owns it, and passes it to `unregisterCallback` once
 * the driver can no longer call it.
 *
 * A driver thread that calls it is blocked until the event loop runs the function, so a blocking call such as
 * `clFinish` **deadlocks** while a callback or native kernel is due. Poll instead.
 */
export function registerCallback<Name extends keyof Callbacks>(type: Name, callback: Callbacks[Name]): bigint {
  if (!Object.hasOwn(callbackSignatures, type)) {
    throw new TypeError(`There is no callback type ${type}, only ${Object.keys(callbackSignatures).join(', ')}.`);
  }
  return koffi.register(callback, (pointerTypes[type] ??= koffi.pointer(functionType(callbackSignatures[type]))));
}

/** Frees a function pointer made by `registerCallback`. */
export function unregisterCallback(pointer: bigint): void {
  koffi.unregister(pointer);
}

import { nameErrors } from './cl-error.js';
import { InvalidOperation } from './generated/codes.js';

/** An owner was used after it was disposed or moved, or a borrowed view after its lender was. */
export class UseAfterDispose extends ReferenceError {}

/** The device lacks the version, extension or capability that the message names. Nothing reached the driver. */
export class Unsupported extends InvalidOperation {}

nameErrors({ UseAfterDispose, Unsupported });

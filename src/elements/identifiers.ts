import { describe } from '../errors/describe.js';

const KEYWORDS = new Set(
  `auto break case const continue default do else enum extern for goto if inline register restrict return signed sizeof
  static struct switch typedef union unsigned void volatile while defined true false
  kernel global local constant private generic read_only write_only read_write uniform pipe vec_step complex imaginary
  size_t ptrdiff_t intptr_t uintptr_t sampler_t event_t queue_t ndrange_t clk_event_t reserve_id_t cl_mem_fence_flags
  NULL NAN INFINITY MAXFLOAT HUGE_VAL HUGE_VALF`.split(/\s+/),
);

const RESERVED_PATTERNS = [
  /^_[_A-Z]/,
  /^(u?(char|short|int|long)|half|float|double|bool|quad)(2|3|4|8|16)?$/,
  /^image[123]d_(\w+_)?t$/,
  /^(CLK?_|cl_khr_)/,
  /^(FLT|DBL|HALF|[SU]?CHAR|U?SHRT|U?INT|U?LONG)_(MIN|MAX|EPSILON|DIG|BIT)$/,
  /^M_(E|PI|PI_[24]|[12]_PI|LN2|LN10|LOG2E|LOG10E|SQRT2|SQRT1_2|2_SQRTPI)(_[FH])?$/,
];

/** Throws unless the name can be written into OpenCL C as an identifier. `what` starts the message. */
export function checkIdentifier(name: unknown, what: string): asserts name is string {
  if (typeof name !== 'string' || !/^[A-Za-z_]\w*$/.test(name)) {
    throw new TypeError(
      `${what} must be a C identifier (ASCII letters, digits and _, no digit first), but got ${describe(name)}.`,
    );
  }
  if (KEYWORDS.has(name) || RESERVED_PATTERNS.some((pattern) => pattern.test(name))) {
    throw new TypeError(`${what} cannot be "${name}", which OpenCL C reserves. Choose another name.`);
  }
}

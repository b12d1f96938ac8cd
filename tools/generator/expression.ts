type Value = bigint | number;

const UNSIGNED_64_BIT_CAST = '(cl_device_partition_property_ext)';

function term(text: string, valueOf: (name: string) => Value): Value {
  // koffi narrows it where size_t has 32 bits.
  if (text === 'SIZE_MAX') return 2n ** 64n - 1n;
  if (/^CL_\w+$/.test(text)) return valueOf(text);
  const integer = /^([+-]?)(0x[\da-f]+|\d+)[ul]*$/i.exec(text);
  if (integer) return BigInt(integer[2]!) * (integer[1] === '-' ? -1n : 1n);
  if (!/^[\d.]+(e[+-]?\d+)?f?$/.test(text)) throw new Error(`Cannot evaluate "${text}" in the registry.`);
  return text.endsWith('f') ? Math.fround(Number.parseFloat(text)) : Number(text);
}

/** Evaluates the C that the registry gives as values: a term, a shift or a difference, perhaps with a cast. */
export function evaluate(expression: string, valueOf: (name: string) => Value): Value {
  const bare = expression.replaceAll(/\(cl_\w+\)|[() ]/g, '');
  const [, leftText, operator, rightText] = /^(.+?)(?:(<<|(?<!\de)-)(.+))?$/.exec(bare)!;
  const left = term(leftText!, valueOf);
  if (operator === undefined) return expression.includes('(cl_float)') ? Math.fround(Number(left)) : left;

  const right = term(rightText!, valueOf);
  if (typeof left === 'number' || typeof right === 'number') return Number(left) - Number(right);
  const value = operator === '<<' ? left << right : left - right;
  return expression.includes(UNSIGNED_64_BIT_CAST) ? BigInt.asUintN(64, value) : value;
}

/** 'MAX_COMPUTE_UNITS' becomes 'maxComputeUnits'. */
export function camelCase(name: string): string {
  return name.toLowerCase().replaceAll(/_(.)/g, (_, first: string) => first.toUpperCase());
}

/** 'INVALID_VALUE' becomes 'InvalidValue'. */
export function pascalCase(name: string): string {
  return camelCase(`_${name}`);
}

/** A string literal. */
export function quote(text: string): string {
  return `'${text.replaceAll(/['\\]/g, String.raw`\$&`)}'`;
}

/** A property name, quoted if it must be. */
export function key(name: string): string {
  return /^[a-z_]\w*$/i.test(name) ? name : quote(name);
}

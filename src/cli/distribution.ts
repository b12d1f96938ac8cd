import { existsSync, readFileSync } from 'node:fs';
import { parseEnv } from 'node:util';
import { DISTRIBUTIONS, type Distribution } from '../errors/install-advice.js';

/** The family of this Linux system, if it is one whose packages are known. */
export function thisDistribution(): Distribution | undefined {
  const override = process.env.CL4TS_OS_RELEASE;
  const path = (override ? [override] : ['/etc/os-release', '/usr/lib/os-release']).find(existsSync);
  if (process.platform !== 'linux' || path === undefined) return undefined;
  const release: NodeJS.Dict<string> = parseEnv(new TextDecoder().decode(readFileSync(path))) as NodeJS.Dict<string>;
  const names = `${release.ID} ${release.ID_LIKE}`.split(/\s+/);
  return DISTRIBUTIONS.find(({ ids }) => ids.some((id) => names.includes(id)));
}

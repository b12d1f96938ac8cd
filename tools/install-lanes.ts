// Installs every lane now, so that it can happen while something else runs.
import { type Lane, lanes } from './lanes.js';

for (const lane of Object.values<Lane>(lanes)) {
  lane.install();
  lane.node?.();
}

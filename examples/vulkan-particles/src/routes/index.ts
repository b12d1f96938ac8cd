import { Scope } from '../scope.js';
import { externalMemory } from './external-memory.js';
import { hostMemory } from './host-memory.js';
import type { Devices, Route } from './route.js';
import { staging } from './staging.js';

const ROUTES = { 'external-memory': externalMemory, 'host-memory': hostMemory, staging };

export type RouteName = keyof typeof ROUTES;

/** Best first. */
export const ROUTE_NAMES = Object.keys(ROUTES) as RouteName[];

/** Takes the best route that works, or else `only`, and prints why. */
export function chooseRoute(
  owner: Scope,
  devices: Devices,
  capacity: number,
  only?: RouteName,
): Route & { name: RouteName } {
  for (const name of only ? [only] : ROUTE_NAMES) {
    using scope = new Scope();
    try {
      const route = ROUTES[name](scope, devices, capacity);
      owner.use(scope.move());
      console.log(`Route: ${name}${only ? ', as asked' : ''}. ${route.reason}`);
      return { ...route, name };
    } catch (error) {
      console.log(`Not ${name}: ${(error as Error).message}`);
    }
  }
  throw new Error(only ? `The ${only} route cannot be taken. Leave --route out.` : 'No route can be taken.');
}

import { LeakCheck } from 'cl4ts';
import { beforeEach } from 'vitest';

// The cleanup that a beforeEach returns runs after the test's own afterEach hooks.
beforeEach(() => {
  const check = LeakCheck.start();
  return () => check[Symbol.dispose]();
});

import { scenarios } from './gates.scenarios.js';
import { testScenarios } from './scenarios.js';

testScenarios(new URL('./gates.scenarios.ts', import.meta.url), scenarios);

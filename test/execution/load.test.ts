import { scenarios } from './load.scenarios.js';
import { testScenarios } from './scenarios.js';

testScenarios(new URL('./load.scenarios.ts', import.meta.url), scenarios);

import { scenarios } from './events.scenarios.js';
import { testScenarios } from './scenarios.js';

testScenarios(new URL('./events.scenarios.ts', import.meta.url), scenarios);

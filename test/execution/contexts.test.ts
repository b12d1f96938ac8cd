import { scenarios } from './contexts.scenarios.js';
import { testScenarios } from './scenarios.js';

testScenarios(new URL('./contexts.scenarios.ts', import.meta.url), scenarios);

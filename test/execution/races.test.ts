import { scenarios } from './races.scenarios.js';
import { testScenarios } from './scenarios.js';

testScenarios(new URL('./races.scenarios.ts', import.meta.url), scenarios);

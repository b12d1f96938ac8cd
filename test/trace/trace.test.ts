import { scenarios } from './trace.scenarios.js';
import { testScenarios } from '../execution/scenarios.js';

testScenarios(new URL('./trace.scenarios.ts', import.meta.url), scenarios);

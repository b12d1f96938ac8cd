import { scenarios } from './intel-runtime.scenarios.js';
import { testScenarios } from '../execution/scenarios.js';

testScenarios(new URL('./intel-runtime.scenarios.ts', import.meta.url), scenarios);

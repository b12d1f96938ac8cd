// The child process of `detectDevices`.
import { surveyDevices } from './survey.js';

process.send!(surveyDevices(), () => process.disconnect());

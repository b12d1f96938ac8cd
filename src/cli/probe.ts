// The child process of `detectDevices`.
import { LoaderNotFound } from '../raw/index.js';
import { surveyDevices, type FoundDevice } from './survey.js';

let devices: FoundDevice[] = [];
try {
  devices = surveyDevices();
} catch (error) {
  if (!(error instanceof LoaderNotFound)) throw error;
}
process.send!(devices, () => process.disconnect());

import { test } from 'vitest';
import { needs } from '../support/capabilities.js';
import { layerEnv } from '../support/layer.js';
import { passesInChild } from './rig.js';

test('bad input and missing features throw the right class, and reach no driver', async (t) => {
  needs(t, 'layer');
  await passesInChild('refusals', { env: layerEnv() });
});

test('the paths of a GPU make the calls they should, and failures leave nothing behind', async (t) => {
  needs(t, 'layer');
  await passesInChild('calls', { env: layerEnv() });
});

test('memory is made beside running kernels, and neither freed nor reused under them', async (t) => {
  needs(t, 'layer', 'native-speed', 'fine-svm');
  await passesInChild('running', { env: layerEnv() });
});

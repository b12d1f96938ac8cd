// Prints the Vulkan device's UUID.
import { Scope } from '../src/scope.js';
import { openGpu } from '../src/vulkan/gpu.js';

using scope = new Scope();
console.log(openGpu(scope).uuid);

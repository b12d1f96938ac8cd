// The instance, and the best device that can draw (and present, given a window).
import type { Scope } from '../scope.js';
import { chained, commandsOf, type Handle, VK } from './api.js';
import type { Commands } from './generated/types.js';

/** What a window gives Vulkan. */
export interface Presenter {
  readonly instanceExtensions: readonly string[];
  createSurface(instance: Handle): Handle;
}

export interface Gpu {
  readonly vk: Commands;
  readonly physical: Handle;
  readonly device: Handle;
  readonly queue: Handle;
  readonly family: number;
  readonly surface: Handle | undefined;
  readonly name: string;
  /** 32 hexadecimal digits. */
  readonly uuid: string;
  readonly isCpu: boolean;
  /** The extensions that are enabled. */
  readonly extensions: readonly string[];
}

const VERSION_1_1 = (1 << 22) | (1 << 12);
const PORTABILITY = 'VK_KHR_portability_enumeration';
const WANTED = [
  'VK_KHR_external_memory_fd',
  'VK_KHR_external_semaphore_fd',
  'VK_EXT_external_memory_host',
  'VK_KHR_portability_subset',
];
const WORST_TO_BEST: number[] = [
  VK.PHYSICAL_DEVICE_TYPE_CPU,
  VK.PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
  VK.PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
  VK.PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
];

function createInstance(extensions: readonly string[]): Handle {
  const vk = commandsOf(null);
  const portable = vk.enumerateInstanceExtensionProperties(null).some((each) => each.extensionName === PORTABILITY);
  try {
    return vk.createInstance({
      flags: portable ? VK.INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR : 0,
      pApplicationInfo: { pApplicationName: 'cl4ts galaxy', apiVersion: VERSION_1_1 },
      ppEnabledExtensionNames: portable ? [...extensions, PORTABILITY] : extensions,
    });
  } catch (cause) {
    throw new Error(`${(cause as Error).message} Install your GPU's Vulkan driver, or Mesa's.`, { cause });
  }
}

export function openGpu(scope: Scope, window?: Presenter): Gpu {
  const instance = createInstance(window?.instanceExtensions ?? []);
  const vk = commandsOf(instance);
  scope.defer(() => vk.destroyInstance(instance));
  const surface = window?.createSurface(instance);
  if (surface) scope.defer(() => vk.destroySurfaceKHR(instance, surface));

  const familyOf = (physical: Handle): number =>
    vk
      .getPhysicalDeviceQueueFamilyProperties(physical)
      .findIndex(
        ({ queueFlags }, index) =>
          queueFlags & VK.QUEUE_GRAPHICS_BIT &&
          (!surface || vk.getPhysicalDeviceSurfaceSupportKHR(physical, index, surface)),
      );
  const [best] = vk
    .enumeratePhysicalDevices(instance)
    .map((physical) => ({ physical, family: familyOf(physical), ...vk.getPhysicalDeviceProperties(physical) }))
    .filter(({ family, apiVersion }) => family >= 0 && apiVersion >= VERSION_1_1)
    .sort((a, b) => WORST_TO_BEST.indexOf(b.deviceType) - WORST_TO_BEST.indexOf(a.deviceType));
  if (!best) throw new Error(`No Vulkan 1.1 device can draw${surface ? ' to this display' : ''}.`);
  const { physical, family } = best;

  const offered = vk.enumerateDeviceExtensionProperties(physical, null).map(({ extensionName }) => extensionName);
  const extensions = WANTED.filter((name) => offered.includes(name)).concat(surface ? ['VK_KHR_swapchain'] : []);
  const device = vk.createDevice(physical, {
    pQueueCreateInfos: [{ queueFamilyIndex: family, pQueuePriorities: [1] }],
    ppEnabledExtensionNames: extensions,
  });
  scope.defer(() => vk.destroyDevice(device));

  const ids = chained('VkPhysicalDeviceIDProperties', (next) => vk.getPhysicalDeviceProperties2(physical, next));
  return {
    vk,
    physical,
    device,
    queue: vk.getDeviceQueue(device, family, 0),
    family,
    surface,
    name: best.deviceName,
    uuid: Buffer.from(Uint8Array.from(ids.deviceUUID)).toString('hex'),
    isCpu: best.deviceType === VK.PHYSICAL_DEVICE_TYPE_CPU,
    extensions,
  };
}

type Kind = { [Name in keyof Commands]: Name extends `destroy${infer Rest}` ? Rest : never }[keyof Commands];
type CreateInfo<K extends Kind> = `create${K}` extends keyof Commands ? Parameters<Commands[`create${K}`]>[1] : never;

/** Creates an object of the device, which `scope` destroys. */
export function create<K extends Kind>(scope: Scope, gpu: Gpu, kind: K, info: CreateInfo<K>): Handle {
  const commands = gpu.vk as unknown as Record<string, (device: Handle, argument: unknown) => Handle>;
  const handle = commands[`create${kind}`]!(gpu.device, info);
  scope.defer(() => commands[`destroy${kind}`]!(gpu.device, handle));
  return handle;
}

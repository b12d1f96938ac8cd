import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Scope } from '../scope.js';
import { type Handle, VK } from './api.js';
import { create, type Gpu } from './gpu.js';

export interface PipelineRecipe {
  /** Compiles shaders/NAME.vert and shaders/NAME.frag. */
  readonly name: string;
  readonly layout: Handle;
  readonly renderPass: Handle;
  readonly topology: number;
  readonly additive: boolean;
}

function compile(name: string): Uint32Array[] {
  using scope = new Scope();
  const cwd = mkdtempSync(join(tmpdir(), 'galaxy-'));
  scope.defer(() => rmSync(cwd, { recursive: true }));
  const stages = ['vert', 'frag'];
  const sources = stages.map((stage) => join(import.meta.dirname, '../../shaders', `${name}.${stage}`));
  const { error, status, stdout } = spawnSync('glslangValidator', ['-V', ...sources], { cwd, encoding: 'utf8' });
  if (error) throw new Error(`The shader compiler did not start (${error.message}). Install glslang.`);
  if (status !== 0) throw new Error(`A shader did not compile:\n${stdout}`);
  return stages.map((stage) => new Uint32Array(Uint8Array.from(readFileSync(join(cwd, `${stage}.spv`))).buffer));
}

/** A pipeline with no vertex input, whose viewport is set when drawing. */
export function createPipeline(owner: Scope, gpu: Gpu, { name, topology, additive, ...rest }: PipelineRecipe): Handle {
  const { vk, device } = gpu;
  using scope = new Scope();
  const pStages = compile(name).map((pCode, index) => ({
    stage: index === 0 ? VK.SHADER_STAGE_VERTEX_BIT : VK.SHADER_STAGE_FRAGMENT_BIT,
    module: create(scope, gpu, 'ShaderModule', { pCode, codeSize: pCode.byteLength }),
    pName: 'main',
  }));
  const blend = {
    blendEnable: Number(additive),
    srcColorBlendFactor: VK.BLEND_FACTOR_ONE,
    dstColorBlendFactor: VK.BLEND_FACTOR_ONE,
    colorWriteMask: 0b1111,
  };
  const pipeline = vk.createGraphicsPipelines(device, 0n, [
    {
      ...rest,
      pStages,
      pVertexInputState: {},
      pInputAssemblyState: { topology },
      pViewportState: { viewportCount: 1, scissorCount: 1 },
      pRasterizationState: { lineWidth: 1 },
      pMultisampleState: { rasterizationSamples: VK.SAMPLE_COUNT_1_BIT },
      pColorBlendState: { pAttachments: [blend] },
      pDynamicState: { pDynamicStates: [VK.DYNAMIC_STATE_VIEWPORT, VK.DYNAMIC_STATE_SCISSOR] },
    },
  ]);
  owner.defer(() => vk.destroyPipeline(device, pipeline));
  return pipeline;
}

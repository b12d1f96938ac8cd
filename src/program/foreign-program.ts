import { claimMember } from '../execution/context-member.js';
import type { ContextState } from '../execution/context-state.js';
import type { Claim } from '../ownership/foreign.js';
import { kernelQueries, programBuildQueries, programQueries } from '../queries/index.js';
import { ask } from '../queries/query.js';
import { signatureOf } from './create-kernel.js';
import { kernelCounter, KernelState } from './kernel-state.js';
import { programCounter, ProgramState } from './program-state.js';

/** The state for a foreign program, with one reference for the caller. */
export function claimProgram(context: ContextState, handle: bigint, claim: Claim): ProgramState {
  return claimMember<ProgramState>(context, handle, claim, programQueries.context, {
    kind: 'Program',
    counter: programCounter,
    study() {
      const listed = ask(handle, programQueries.devices);
      const devices = context.devices.filter((device) => listed.includes(device.handle));
      const built = devices.filter((device) => ask(handle, programBuildQueries.status, device.handle) === 'success');
      return () =>
        new ProgramState(
          handle,
          context,
          [built, devices, context.devices].find(({ length }) => length > 0)!,
        );
    },
  });
}

/** The state for a foreign kernel, with one reference for the caller. */
export function claimKernel(context: ContextState, handle: bigint, claim: Claim): KernelState {
  let program: ProgramState | undefined;
  try {
    const kernel = claimMember<KernelState>(context, handle, claim, kernelQueries.context, {
      kind: 'Kernel',
      counter: kernelCounter,
      study() {
        const owner = (program = claimProgram(context, ask(handle, kernelQueries.program)!, 'retain'));
        const signature = signatureOf(owner, handle, ask(handle, kernelQueries.functionName));
        return () => new KernelState(handle, owner, signature);
      },
    });
    kernel.argumentsShared = true;
    return kernel;
  } finally {
    program?.release();
  }
}

import type { ContractInput } from 'modelfit/catalog';
import type { AgentRuntimeOperationResultV1, OptimizeRequest } from 'modelfit/package';

type Input = ContractInput<'example-agent', 'example-agent.request-options', 1>;

/** Returns every edit that `input` requires. modelfit reverts the edits of the previous profile. */
export default function proposeRequestOptions({ input }: OptimizeRequest<Input>): AgentRuntimeOperationResultV1 {
  return {
    protocol: 1,
    edits: Object.entries(input).map(([name, value]) => ({ file: 'config', path: ['requestOptions', name], value })),
  };
}

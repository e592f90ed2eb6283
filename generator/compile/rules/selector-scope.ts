import type { AgentRuntimeOptimizationProfileV1 } from '../../../runtime/contract/generated/types.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';

const SERVER_SELECTOR_FIELDS: readonly string[] = ['servers', 'inferenceApis'];

/** Checks that a profile selects either models or servers. A server's contexts hold on any route, so no field names one. */
export function* checkSelectorScope({
  spec: { selection },
}: AgentRuntimeOptimizationProfileV1): Generator<PathDiagnostic> {
  const path = ['spec', 'selection'];
  if (!selection.servers) {
    if (!selection.modelIds) yield { path, code: 'schema', message: 'expected the key "modelIds" or "servers"' };
    return;
  }
  for (const field of Object.keys(selection).filter((key) => !SERVER_SELECTOR_FIELDS.includes(key))) {
    yield {
      path: [...path, field],
      code: 'schema',
      message: `expected only inferenceApis beside servers, got ${field}`,
      hint: 'a profile for a server applies under any model id, provider and URL',
    };
  }
}

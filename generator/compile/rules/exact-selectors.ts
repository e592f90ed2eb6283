import type { AgentRuntimeOptimizationProfileV1 } from '../../../runtime/contract/generated/types.ts';
import { normalizeEndpoint } from '../../../runtime/contract/identity.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';

/** Reports a selector value that is a prefix or a wildcard URL. The schema rejects other pattern characters. */
export function* checkSelectorsAreExact({
  spec: { selection },
}: AgentRuntimeOptimizationProfileV1): Generator<PathDiagnostic> {
  for (const [field, values] of Object.entries(selection) as [string, string[]][]) {
    for (const [index, value] of values.entries()) {
      const exact =
        field === 'endpointUrls' ? !value.includes('*') && normalizeEndpoint(value) : !/[-/:._]$/.test(value);
      if (exact) continue;
      yield {
        path: ['spec', 'selection', field, index],
        code: 'inexact-selector',
        message: `expected one whole value, got ${quote(value)}`,
        hint: 'prefixes and wildcards never match: list each value',
      };
    }
  }
}

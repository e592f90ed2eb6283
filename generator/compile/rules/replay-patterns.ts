import type { AcceptanceCriteriaV1 } from '../../../runtime/contract/generated/types.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';

/** Checks that the `pattern` of each replay rule is a regular expression. */
export function* checkReplayPatterns({ spec }: AcceptanceCriteriaV1): Iterable<PathDiagnostic> {
  for (const [index, { pattern = '' }] of (spec.replay?.script.rules ?? []).entries()) {
    try {
      new RegExp(pattern, 'u');
    } catch (error) {
      const path = ['spec', 'replay', 'script', 'rules', index, 'pattern'];
      yield { path, code: 'schema', message: (error as SyntaxError).message };
    }
  }
}

import type { AgentRuntimeOptimizationProfileV1 } from '../../../runtime/contract/generated/types.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import type { RecordSource } from '../layout.ts';
import type { DocumentWithContexts } from './routes.ts';

/** Checks that a profile names the package whose directory contains it. */
export function checkProfilePackageId(
  { spec }: AgentRuntimeOptimizationProfileV1,
  source: RecordSource,
): PathDiagnostic[] {
  return checkPackageId(spec.agentRuntime.packageId, source, ['spec', 'agentRuntime']);
}

/** Checks that a receipt or an entry, and each of its contexts, names the package whose directory contains it. */
export function checkPackageIds({ spec }: DocumentWithContexts, source: RecordSource): PathDiagnostic[] {
  return [
    ...checkPackageId(spec.packageId, source, ['spec']),
    ...spec.contexts.flatMap(({ identity }, index) =>
      checkPackageId(identity.agentRuntime.packageId, source, ['spec', 'contexts', index, 'identity', 'agentRuntime']),
    ),
  ];
}

function checkPackageId(actualId: string, { packageId }: RecordSource, parent: DocumentPath): PathDiagnostic[] {
  if (actualId === packageId) return [];
  const message = `expected ${quote(packageId)}, whose directory contains this file, got ${quote(actualId)}`;
  return [{ path: [...parent, 'packageId'], code: 'layout', message }];
}

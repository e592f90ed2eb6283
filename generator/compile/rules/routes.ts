import type {
  AgentRuntimeOptimizationProfileV1,
  InferenceIdentityV1,
} from '../../../runtime/contract/generated/types.ts';
import { isRouterRoute, normalizeEndpoint } from '../../../runtime/contract/identity.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import type { RecordSource } from '../layout.ts';
import type { RecordScope } from './rule.ts';

/** A receipt or a support entry. */
export interface DocumentWithContexts {
  readonly spec: { readonly packageId: string; readonly contexts: readonly { identity: InferenceIdentityV1 }[] };
}

/** Reports a profile that selects a Model Router. */
export function* checkProfileRoutes(
  { spec: { selection } }: AgentRuntimeOptimizationProfileV1,
  _source: RecordSource,
  { policy }: RecordScope,
): Generator<PathDiagnostic> {
  for (const field of ['operatorProviderIds', 'gatewayProviderIds'] as const) {
    const index = selection[field]?.findIndex((id) => policy.routerProviders.includes(id)) ?? -1;
    if (index >= 0) yield createRouterDiagnostic(['spec', 'selection', field, index]);
  }
}

/** Reports a context that passes through a Model Router or has a malformed endpoint URL. */
export function* checkContextRoutes(
  { spec }: DocumentWithContexts,
  _source: RecordSource,
  { policy }: RecordScope,
): Generator<PathDiagnostic> {
  for (const [index, { identity }] of spec.contexts.entries()) {
    const path = ['spec', 'contexts', index, 'identity', 'inference'];
    if (isRouterRoute(identity, policy)) yield createRouterDiagnostic(path);
    if (normalizeEndpoint(identity.inference.endpoint.url) === undefined) {
      yield { path: [...path, 'endpoint', 'url'], code: 'schema', message: 'expected a well-formed URL' };
    }
  }
}

function createRouterDiagnostic(path: DocumentPath): PathDiagnostic {
  return {
    path,
    code: 'router-route',
    message: 'expected a route to one model, got a Model Router',
    hint: 'a router picks a model per request, so no receipt can cover it',
  };
}

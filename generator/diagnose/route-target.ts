import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getModulePath } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { InferenceIdentityV1, ModelSettings } from '../../runtime/contract/generated/types.ts';
import type { RemedyTable } from '../../runtime/contract/remedies.ts';
import { pluralize } from '../../runtime/util/text.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import { readRecordDocument } from '../compile/records.ts';
import { runDiagnosticTrial } from '../qualify/diagnostic-trial.ts';
import { createEndpointError, givesVerdict } from '../qualify/failures/failure.ts';
import { getProtocol } from '../qualify/protocols/registry.ts';
import { parseJson } from '../qualify/protocols/wire-values.ts';
import { type RequestEnvelope, sendDiscoveryRequest, sendRequest } from '../qualify/upstream.ts';
import { NO_USAGE, sumUsage, type Usage } from '../qualify/usage.ts';
import type { AgentFailure, DiagnosisTarget, Replies } from './diagnose.ts';
import { readContextWindow } from './limits.ts';
import type { Endpoint } from './request-remedies.ts';

/** A route of an installed agent, with its key. */
export interface InstalledRoute {
  readonly identity: InferenceIdentityV1;
  readonly modelSettings?: ModelSettings;
  readonly apiKey?: string;
  /** The variable that `apiKey` came from, if any. */
  readonly apiKeyEnv?: string;
  readonly executable?: string;
}

export interface RouteTargetOptions {
  /** The most requests that the diagnosis may send to the endpoint. */
  readonly maxRequests: number;
  readonly stallSeconds: number;
  readonly alreadySandboxed?: boolean;
  progress(text: string): void;
}

type Application = NonNullable<Parameters<typeof runDiagnosticTrial>[0]['application']>;

/** A diagnosis target that runs the installed agent and calls the real endpoint, and counts what that costs. */
export interface RouteTarget extends DiagnosisTarget {
  /** As `runAgent`, for a profile of any contract. Without `application` the agent runs with no profile. */
  runApplication(application: Application | undefined, replies: Replies): Promise<AgentFailure | undefined>;
  getUsage(): Usage;
}

/** Connects the diagnosis to `route`. Its key is sent to the route's origin only. */
export async function openRouteTarget(
  temporaryCatalog: TemporaryCatalog,
  route: InstalledRoute,
  options: RouteTargetOptions,
): Promise<RouteTarget> {
  const { identity, modelSettings, apiKey, executable } = route;
  const { maxRequests, stallSeconds, alreadySandboxed, progress } = options;
  const catalogPackage = temporaryCatalog.packages.find(
    ({ id }) => id === identity.agentRuntime.packageId,
  ) as CatalogPackage;
  const table = await loadRemedyTable(temporaryCatalog, catalogPackage);
  const protocol = getProtocol(identity.inference.api);
  const upstream = { url: identity.inference.endpoint.url, apiKey, stallSeconds };
  const runs = new Map<string, AgentFailure | undefined>();
  let usage = NO_USAGE;
  let envelope: RequestEnvelope | undefined;

  function assertWithinBudget(): void {
    if (usage.requests < maxRequests) return;
    throw new ModelfitError(
      'limit-exceeded',
      `found no fix in ${pluralize(usage.requests, 'request')}; raise --max-requests to go on`,
    );
  }

  const endpoint: Endpoint = {
    protocol,
    async sendRequest(request, stopAtFirstOutput) {
      assertWithinBudget();
      progress(`searching: ${pluralize(usage.requests, 'request')}`);
      const options = { ...envelope, stopAtFirstOutput };
      const { reply, failure, attemptCount } = await sendRequest(upstream, protocol, request, options);
      usage = sumUsage([usage, { ...reply?.usage, requests: attemptCount }]);
      if (failure && !givesVerdict(failure) && failure.kind !== 'server-error')
        throw createEndpointError(failure, upstream.url);
      return failure;
    },
    async getContextWindow() {
      usage = sumUsage([usage, { requests: 1 }]);
      const response = await sendDiscoveryRequest(upstream, protocol, { ...envelope, path: undefined });
      return readContextWindow(parseJson(response?.body ?? ''), identity.inference.model.id);
    },
  };

  async function runApplication(
    application: Application | undefined,
    replies: Replies,
  ): Promise<AgentFailure | undefined> {
    const key = JSON.stringify([application, replies]);
    if (runs.has(key)) return runs.get(key);
    assertWithinBudget();
    progress(application ? 'running the agent with a fix' : 'running the agent');
    const trial = {
      temporaryCatalog,
      identity,
      modelSettings,
      apiKey,
      executable,
      application,
      replies,
      alreadySandboxed,
    };
    const { failure, usage: spent } = await runDiagnosticTrial({
      ...trial,
      secondTurn: true,
      limits: { stallSeconds },
    });
    usage = sumUsage([usage, spent]);
    envelope = failure?.exchange?.envelope ?? envelope;
    runs.set(key, failure && { reason: failure.reason, cause: failure.cause, request: failure.exchange?.request });
    return runs.get(key);
  }

  return {
    endpoint,
    table,
    providerKey: identity.inference.inSandbox.providerKey,
    modelSettings: modelSettings ?? {},
    knownInputs: [...catalogPackage.profiles.values()].map(
      (profile) => readRecordDocument(temporaryCatalog.tree, profile).spec.application.input,
    ),
    runAgent(input, replies) {
      const hasInput = table && Object.keys(input).length > 0;
      return runApplication(
        hasInput ? { contractId: table.contract.id, contractVersion: table.contract.version, input } : undefined,
        replies,
      );
    },
    runApplication,
    getUsage: () => usage,
  };
}

/** Returns the remedy table of a package of the temporary catalog, or undefined if it has none. */
export async function loadRemedyTable(
  { catalog }: TemporaryCatalog,
  { id, record }: CatalogPackage,
): Promise<RemedyTable | undefined> {
  const path = record.manifest.spec.qualification?.remedies;
  if (path === undefined) return undefined;
  const module = (await import(pathToFileURL(join(catalog.directory, getModulePath(id, path))).href)) as {
    default: RemedyTable;
  };
  return module.default;
}

import { isDeepStrictEqual } from 'node:util';
import { getValue } from '../config-editor/edit-path.ts';
import { ModelfitError } from '../contract/errors.ts';
import type { DeploymentPlan, ObserverDeclaration, RouteFacts } from '../contract/generated/types.ts';
import { type AgentConfig, createAgentContext, getRecordedFiles, readAgentConfig } from './agent-config.ts';
import { listArtifactFiles } from './artifacts.ts';
import { getUsage } from './deployment.ts';
import { describeRoute, getRuntimeVersion, hasSameEndpoint, indexRoutes, readFacts } from './discovery.ts';
import { createRoutePort } from './gateway.ts';
import { awaitInOrder } from './helpers.ts';
import { findInstalledAgent, type InstalledAgent, readPackageVersion, readRequiredVersion } from './installed-agent.ts';
import type { AgentContext } from './locate.ts';
import type { Observation } from './observation.ts';
import {
  getDeclaredObservers,
  observeFilesAndProcess,
  observeLocalEndpoint,
  verifyArtifactFiles,
} from './observers.ts';
import { getCalledUrl, getPlanContract, getPrimaryPlan } from './plan.ts';
import { collectProposal } from './proposal.ts';
import { describeKey, isEmptyContainer } from './reconcile/key-paths.ts';
import { type FileOutcome, reconcileFiles } from './reconcile/reconcile.ts';
import type { Sandbox } from './sandbox.ts';
import { EMPTY_AGENT_STATE, isPending } from './state.ts';

type Finding = Pick<Observation, 'verdict' | 'detail'>;

/** Observes everything that decides whether the agent's next request follows the recorded deployment. It writes nothing. */
export async function observeDeployment(sandbox: Sandbox): Promise<Observation[]> {
  const { catalog, state, openshell } = sandbox;
  const { deployment } = state;
  if (state === EMPTY_AGENT_STATE) return [];
  const { layout } = getRecordedFiles(createAgentContext(sandbox), state);
  const gateway = await createRoutePort(getPrimaryPlan(deployment), openshell).observe();
  const written = [...gateway, ...observeFilesAndProcess(sandbox, layout)];
  if (!deployment || isPending(state)) return written;
  const observedUrls = deployment.routes
    .filter(({ plan }) => getPlanContract(catalog, plan)?.observers.some(({ kind }) => kind === 'local-endpoint'))
    .map(({ plan }) => getCalledUrl(plan.identity));
  return [
    ...written,
    await observePlan(sandbox, deployment),
    ...observeInstallation(sandbox, deployment),
    ...(await Promise.all([...new Set(observedUrls)].map(observeLocalEndpoint))),
  ];
}

/** Compares the installed agent with the version of `deployment`, and with what its contracts need installed beside it. */
export function observeInstallation(sandbox: Sandbox, deployment: DeploymentPlan): Observation[] {
  const expectedVersion = getPrimaryPlan(deployment)?.identity.agentRuntime.runtimeVersion;
  if (!expectedVersion) return [];
  const agent = createAgentContext(sandbox);
  const { runtime } = agent.manifest;
  const observed = { observer: 'agent-version', subject: runtime.name } as const;
  const installed = findInstalledAgent(runtime, agent.environment);
  if (!installed) {
    return [
      { ...observed, verdict: 'unavailable', detail: `no package metadata for a ${runtime.executable} on the PATH` },
    ];
  }
  return [
    { ...observed, ...compareVersions(expectedVersion, installed.version) },
    ...getDeclaredObservers(sandbox, deployment).flatMap((observer) =>
      observeInstalledFiles(agent, installed, observer),
    ),
  ];
}

/**
 * Runs the package's helpers on the config that the agent reads now. This finds what the owned keys cannot show: a setting
 * that disables a plugin, a variable that overrides a route, a moved config, or a model that was added, removed or changed.
 */
async function observePlan(sandbox: Sandbox, deployment: DeploymentPlan): Promise<Observation> {
  const observed = { observer: 'plan', subject: 'the current config' } as const;
  try {
    const config = await readAgentConfig(sandbox);
    const findUnmetKeys = async (): Promise<string[]> => {
      const artifactDirectories = sandbox.state.application.artifactFolders;
      const proposal = await collectProposal({ config, deployment, applied: deployment, artifactDirectories });
      return reconcileFiles(proposal, config.files).flatMap(describeUnmetKeys);
    };
    const differences = (await awaitInOrder([findChangedRoutes(sandbox, config, deployment), findUnmetKeys()])).flat();
    if (differences.length > 0) return { ...observed, verdict: 'contradicted', detail: differences.join('; ') };
    return { ...observed, verdict: 'confirmed', detail: 'needs no edit' };
  } catch (error) {
    if (!(error instanceof ModelfitError)) throw error;
    const isRefusal = error.code === 'helper-refused' || error.code === 'user-conflict';
    return { ...observed, verdict: isRefusal ? 'contradicted' : 'unavailable', detail: error.message };
  }
}

/** Compares the config's routes with `deployment`. The route helper checks those that modelfit wrote. */
async function findChangedRoutes(sandbox: Sandbox, config: AgentConfig, deployment: DeploymentPlan): Promise<string[]> {
  if (!deployment.skippedRoutes) return [];
  const getName = ({ providerKey, modelId }: Pick<RouteFacts, 'providerKey' | 'modelId'>): string =>
    `${providerKey}/${modelId}`;
  const unmatched = indexRoutes(deployment);
  const skipped = new Map(deployment.skippedRoutes.map((route) => [getName(route), route]));
  const facts = await readFacts(config);
  const runtimeVersion =
    getPrimaryPlan(deployment)?.identity.agentRuntime.runtimeVersion ?? getRuntimeVersion(sandbox, facts);
  const changes = facts.routes.flatMap((route) => {
    const { identity, ...described } = describeRoute(config, route, { runtimeVersion });
    const name = getName(described);
    const planned = unmatched.get(name);
    const recorded = planned ?? skipped.get(name);
    unmatched.delete(name);
    if (!recorded) return [`route ${name} was added`];
    const isResolvable =
      !planned && identity && config.catalog.resolve(identity, { now: sandbox.now }).outcome !== 'refused';
    if (isResolvable) return [`route ${name} was left alone, but can be resolved now`];
    const isMoved = planned && !planned.writtenRoles && !hasSameEndpoint(route, planned.plan.identity);
    return isMoved || getUsage(route) !== getUsage(recorded) ? [`route ${name} was changed`] : [];
  });
  const removed = [...unmatched].flatMap(([name, { writtenRoles }]) =>
    writtenRoles?.length ? [] : [`route ${name} was removed`],
  );
  return [...changes, ...removed];
}

/** A default may be changed or removed, and a container may be added to, without making the plan false. */
function describeUnmetKeys({ file, target, owned }: FileOutcome): string[] {
  const keys = owned
    .filter((key) => !key.default && !isEmptyContainer(key.value))
    .filter(({ path }) => !isDeepStrictEqual(getValue(file.current.data, path), getValue(target.data, path)))
    .map(({ path }) => describeKey(path));
  return keys.length === 0 ? [] : [`the agent reads ${file.path}, which differs at ${keys.join(', ')}`];
}

function observeInstalledFiles(
  agent: AgentContext,
  { libraryDirectory }: InstalledAgent,
  { kind, artifact, directory, name, version }: ObserverDeclaration,
): Observation[] {
  if (kind === 'installed-dependency' && name) {
    const { runtime } = agent.manifest;
    const expected = version ?? readRequiredVersion(runtime, libraryDirectory, name);
    const finding: Finding = expected
      ? compareVersions(expected, readPackageVersion(runtime.registry, libraryDirectory, name))
      : { verdict: 'unavailable', detail: `${runtime.name} requires no exact version of it` };
    return [{ observer: kind, subject: name, ...finding }];
  }
  if (kind !== 'installed-artifact' || !artifact) return [];
  const prefix = directory ? `${directory}/` : '';
  const files = listArtifactFiles(agent, artifact)
    .filter(({ path }) => path.startsWith(prefix))
    .map((file) => ({ ...file, path: file.path.slice(prefix.length) }));
  return [{ observer: kind, subject: artifact, ...verifyArtifactFiles(libraryDirectory, files) }];
}

function compareVersions(expected: string, actual: string | undefined): Finding {
  if (actual === expected) return { verdict: 'confirmed', detail: `version ${actual}` };
  return { verdict: 'contradicted', detail: `expected version ${expected}, got ${actual ?? 'none'}` };
}

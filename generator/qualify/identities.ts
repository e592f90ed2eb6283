import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { InferenceIdentityV1, ProfileSelector, ReplayCriteria } from '../../runtime/contract/generated/types.ts';
import { REPLAY_PRESET_ID, type SelectorField } from '../../runtime/contract/identity.ts';
import { computeRecordDigest } from '../util/json.ts';
import { CHAT_COMPLETIONS } from './protocols/chat-completions.ts';
import { getSubjectId, type Subject } from './subjects.ts';

const LOOPBACK_URL = 'http://127.0.0.1/v1';

/** Returns whether an identity has the serving preset of the replay endpoint, which no real route has. */
export function isReplayIdentity({ inference }: InferenceIdentityV1): boolean {
  return inference.serving?.presetId === REPLAY_PRESET_ID;
}

/** Returns `spec.replay` of the criteria of `subject`. Throws `not-qualifiable` if it is absent. */
export function getReplayCriteria(subject: Subject): ReplayCriteria {
  const { ref, spec } = subject.acceptance;
  if (spec.replay) return spec.replay;
  const hint = 'add spec.replay there, or name a real endpoint with --identity';
  throw new ModelfitError('not-qualifiable', `${ref} has no replay script for ${getSubjectId(subject)}: ${hint}`);
}

/** Returns a replay identity for each model of the criteria of `subject`, on each runtime version that it covers. */
export function createReplayIdentities(subject: Subject): InferenceIdentityV1[] {
  const { profile, record, acceptance } = subject;
  const modelIds = getReplayCriteria(subject).modelIds ?? profile?.spec.selection.modelIds?.slice(0, 1);
  if (!modelIds) {
    throw new ModelfitError('not-qualifiable', `no profile names ${acceptance.ref}, so it needs spec.replay.modelIds`);
  }
  const versions = record.manifest.spec.runtime.versions.filter(
    (version) => profile?.spec.agentRuntime.runtimeVersions.includes(version) ?? true,
  );
  return versions.flatMap((version) => modelIds.map((modelId) => createReplayIdentity(subject, version, modelId)));
}

/** Returns an identity that the profile of `subject` selects, pinned to the digest of its replay script. */
export function createReplayIdentity(subject: Subject, runtimeVersion: string, modelId: string): InferenceIdentityV1 {
  const replay = getReplayCriteria(subject);
  const { operatorProviderId, providerKey } = replay;
  const agentRuntime = { packageId: subject.packageId, runtimeVersion };
  const { inference } = createSampleIdentity(agentRuntime, subject.profile?.spec.selection ?? {}, {
    modelId,
    operatorProviderId,
    providerKey,
  });
  const api = replay.script.api ?? inference.api;
  return applyReplayCriteria(replay, { agentRuntime, inference: { ...inference, api } });
}

/** Returns a replay `identity` with the current criteria of `subject`. Any other identity is returned unchanged. */
export function updateReplayIdentity(subject: Subject, identity: InferenceIdentityV1): InferenceIdentityV1 {
  return isReplayIdentity(identity) ? applyReplayCriteria(getReplayCriteria(subject), identity) : identity;
}

function applyReplayCriteria(
  { script, capabilities }: ReplayCriteria,
  identity: InferenceIdentityV1,
): InferenceIdentityV1 {
  const { capabilities: _, ...model } = identity.inference.model;
  const serving = { presetId: REPLAY_PRESET_ID, catalogDigest: computeRecordDigest(script) };
  return {
    ...identity,
    inference: { ...identity.inference, model: { ...model, ...(capabilities && { capabilities }) }, serving },
  };
}

/** Returns an identity with the first value of each field of `selection`. Values in `overrides` take precedence. */
export function createSampleIdentity(
  agentRuntime: InferenceIdentityV1['agentRuntime'],
  selection: Partial<ProfileSelector>,
  overrides: { modelId?: string; operatorProviderId?: string; providerKey?: string } = {},
): InferenceIdentityV1 {
  const getFirstValue = (field: SelectorField): string | undefined => selection[field]?.[0];
  const {
    modelId = getFirstValue('modelIds') ?? '',
    operatorProviderId = getFirstValue('operatorProviderIds') ?? REPLAY_PRESET_ID,
  } = overrides;
  const [routeProfileId, revision] = [getFirstValue('inSandboxRouteProfileIds'), getFirstValue('modelRevisions')];
  const [presetId, recipeId] = [getFirstValue('servingPresetIds'), getFirstValue('servingRecipeIds')];
  const gateway = (selection.gatewayProviderIds || selection.gatewayModelIds) && {
    providerId: getFirstValue('gatewayProviderIds') ?? operatorProviderId,
    modelId: getFirstValue('gatewayModelIds') ?? modelId,
  };
  const providerKey = overrides.providerKey ?? getFirstValue('inSandboxProviderKeys') ?? 'inference';
  return {
    agentRuntime,
    inference: {
      operatorProviderId,
      ...(gateway && { gateway }),
      inSandbox: { providerKey, ...(routeProfileId && { routeProfileId }) },
      model: { id: modelId, ...(revision && { revision }) },
      api: getFirstValue('inferenceApis') ?? CHAT_COMPLETIONS.api,
      endpoint: { url: getFirstValue('endpointUrls') ?? LOOPBACK_URL },
      ...((presetId || recipeId) && {
        serving: { presetId: presetId ?? REPLAY_PRESET_ID, ...(recipeId && { recipeId }) },
      }),
    },
  };
}

import type {
  EvaluatedContext,
  InferenceIdentityV1,
  QualificationReceiptV1,
} from '../../../runtime/contract/generated/types.ts';
import { REPLAY_PRESET_ID } from '../../../runtime/contract/identity.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { parseTimestamp } from '../../../runtime/util/timestamp.ts';

type Spec = QualificationReceiptV1['spec'];

/** Checks that a receipt's contract, validity period, endpoint kind and verdicts are consistent. */
export function* checkReceiptClaims({ spec }: QualificationReceiptV1): Generator<PathDiagnostic> {
  if ((spec.profile === null) !== (spec.contract === null)) {
    yield createReceiptDiagnostic(['contract'], 'expected a contract exactly when there is a profile');
  }
  if (spec.validUntil !== undefined && parseTimestamp(spec.validUntil) <= parseTimestamp(spec.observedAt)) {
    yield createReceiptDiagnostic(['validUntil'], 'expected a time after observedAt');
  }
  for (const [index, context] of spec.contexts.entries()) {
    const reason =
      checkEndpointKind(spec, context.identity) ??
      checkValidityPeriod(spec, context.identity) ??
      checkVerdict(context) ??
      checkScriptedReplies(spec, context);
    if (reason) yield createReceiptDiagnostic(['contexts', index], reason);
  }
}

/** A replay script proves only wire behaviour, so its receipt must not admit a real model. */
function checkEndpointKind({ endpoint }: Spec, { inference }: InferenceIdentityV1): string | undefined {
  const { serving, server } = inference;
  const onReplayPreset = serving?.presetId === REPLAY_PRESET_ID;
  if (endpoint.kind !== 'replay')
    return onReplayPreset ? `only a replay receipt may name ${REPLAY_PRESET_ID}` : undefined;
  if (server) return 'a replay receipt may not name a serving identity, which matches every route to that server';
  if (onReplayPreset && endpoint.scriptDigest && serving.catalogDigest === endpoint.scriptDigest) return undefined;
  return `a replay receipt covers only the serving preset ${REPLAY_PRESET_ID}, with its script's digest as catalogDigest`;
}

function checkValidityPeriod(
  { validUntil }: Spec,
  { inference: { model, serving, server } }: InferenceIdentityV1,
): string | undefined {
  const pinned = model.revision ?? model.artifactDigest ?? serving?.modelRevision ?? serving?.catalogDigest ?? server;
  if (pinned !== undefined || validUntil !== undefined) return undefined;
  return 'this context pins no model revision or digest, so the receipt needs validUntil';
}

function checkVerdict({ verdict, scenarios }: EvaluatedContext): string | undefined {
  const unpassed = scenarios.find(({ after, notApplicable }) => after.passed === 0 && notApplicable === undefined);
  return verdict === 'pass' && unpassed ? `the verdict is pass, but no trial of ${unpassed.id} passed` : undefined;
}

function checkScriptedReplies(
  { endpoint, profile }: Spec,
  { verdict, baselineRejection }: EvaluatedContext,
): string | undefined {
  if (endpoint.replies !== 'script' || !profile || verdict !== 'pass' || baselineRejection) return undefined;
  return 'with scripted replies a profile passes only if the endpoint rejected the baseline, but there is no baselineRejection';
}

function createReceiptDiagnostic(path: DocumentPath, message: string): PathDiagnostic {
  return {
    path: ['spec', ...path],
    code: 'invalid-receipt',
    message,
    hint: 'undo the edit, or delete the receipt and qualify the route again',
  };
}

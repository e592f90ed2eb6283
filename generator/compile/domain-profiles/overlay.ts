import type { DomainOverlay, DomainProfile } from '../../../runtime/contract/generated/types.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import type { DomainFile } from './discover.ts';
import {
  checkArtifacts,
  checkDuplicates,
  checkGuidance,
  checkReservedWords,
  createRuleDiagnostic,
  type DeclaredName,
  listArtifactPaths,
  listDeclaredChecks,
  listGroupIds,
  validateChecks,
  validateMappings,
} from './sections.ts';

const BASE_PATH = ['overlay', 'base_profile'];

/** Returns the diagnostics of `overlay`, which already matches its schema. `loaded` contains its possible bases. */
export function checkOverlay(
  overlay: DomainOverlay,
  file: DomainFile,
  loaded: ReadonlyMap<string, DomainProfile>,
): PathDiagnostic[] {
  const baseId = overlay.overlay.base_profile;
  const base = loaded.get(baseId);
  if (baseId !== file.directoryName) {
    const message = `expected the directory's name, ${quote(file.directoryName)}, got ${quote(baseId)}`;
    return [
      { path: BASE_PATH, code: 'overlay-base', message, hint: 'put an overlay in a directory named after its base' },
    ];
  }
  if (base?.status !== 'admitted') return [describeUnusableBase(baseId, loaded)];
  const { artifacts = {}, guidance = { variants: {} }, checks = {} } = overlay;
  const phaseIds = base.plan.phases.map(({ id }) => id);
  return [
    ...checkOverlayIsAdditive(overlay, base),
    ...checkArtifacts(artifacts),
    ...checkGuidance(guidance),
    ...validateChecks(checks, phaseIds),
    ...checkDuplicates(listCheckIds(overlay), 'check'),
    ...checkEvidenceTargets(overlay),
    ...checkReservedWords({ checks }),
  ];
}

function describeUnusableBase(baseId: string, loaded: ReadonlyMap<string, DomainProfile>): PathDiagnostic {
  const admitted = [...loaded.values()].filter(({ status }) => status === 'admitted').map(({ id }) => id);
  const message = loaded.has(baseId)
    ? `the base ${quote(baseId)} is a draft, and an overlay adds only to an admitted profile`
    : `the catalog has no admitted Domain Profile ${quote(baseId)}`;
  return { path: BASE_PATH, code: 'overlay-base', message, hint: suggestName(baseId, admitted) };
}

/** Rejects every collision with `base`, even a stricter one, so that no rule has to decide which version is weaker. */
function checkOverlayIsAdditive(overlay: DomainOverlay, base: DomainProfile): PathDiagnostic[] {
  const { artifacts = {}, guidance, checks = {} } = overlay;
  const sections: [noun: string, added: DeclaredName[], baseNames: string[]][] = [
    ['path', listArtifactPaths(artifacts), listArtifactPaths(base.artifacts).map(({ value }) => value)],
    ['group', listGroupIds(artifacts), base.artifacts.groups.map(({ id }) => id)],
    [
      'guidance variant',
      listKeys(guidance?.variants ?? {}, ['guidance', 'variants']),
      base.guidance.map(({ name }) => name),
    ],
    ['binding', listKeys(checks, ['checks']), base.checks.map(({ binding }) => binding)],
    ['check', listCheckIds(overlay), base.checks.map(({ id }) => id)],
  ];
  if (sections.every(([, added]) => added.length === 0)) {
    return [
      createRuleDiagnostic(['overlay'], 'the overlay adds nothing', 'add an artifact, a guidance variant or a check'),
    ];
  }
  return sections.flatMap(([noun, added, baseNames]) =>
    added
      .filter(({ value }) => baseNames.includes(value))
      .map(({ value, path }) => ({
        path,
        code: 'overlay-not-additive',
        message: `${base.id} already has the ${noun} ${quote(value)}`,
        hint: 'an overlay only adds: it cannot replace or weaken what its base declares',
      })),
  );
}

function checkEvidenceTargets({ evidence_targets, checks = {} }: DomainOverlay): PathDiagnostic[] {
  if (evidence_targets === undefined) return [];
  const { mappings } = evidence_targets;
  const added = listDeclaredChecks(checks);
  const unmapped = added
    .filter(({ id }) => !Object.hasOwn(mappings, id))
    .map(({ id }) =>
      createRuleDiagnostic(['evidence_targets', 'mappings'], `the added check ${quote(id)} has no mapping`),
    );
  return [...validateMappings(mappings, added), ...unmapped];
}

function listCheckIds({ checks = {} }: DomainOverlay): DeclaredName[] {
  return listDeclaredChecks(checks).map(({ id, path }) => ({ value: id, path: [...path, 'id'] }));
}

function listKeys(table: object, path: readonly string[]): DeclaredName[] {
  return Object.keys(table).map((value) => ({ value, path: [...path, value] }));
}

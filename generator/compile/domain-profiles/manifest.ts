import type { DomainManifest } from '../../../runtime/contract/generated/types.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import type { DomainFile } from './discover.ts';
import {
  checkArtifacts,
  checkDuplicates,
  checkGuidance,
  checkReservedWords,
  createRuleDiagnostic,
  listDeclaredChecks,
  validateChecks,
  validateMappings,
} from './sections.ts';

const TASK_FAMILIES = [
  ...['quiz', 'breakout', 'space', 'aggregation', 'timeseries', 'stats', 'filter', 'list', 'table'],
  ...['compile_error_fix', 'contract_hook_fix', 'pipe', 'schema', 'unknown'],
];

/** Returns the diagnostics of `manifest`, which already matches its schema. */
export function checkManifest(manifest: DomainManifest, file: DomainFile): PathDiagnostic[] {
  const phaseIds = manifest.plan.phases.map(({ id }) => id);
  return [
    ...checkIdentity(manifest, file),
    ...checkFormatVersion(manifest),
    ...checkPlan(manifest),
    ...checkArtifacts(manifest.artifacts),
    ...checkGuidance(manifest.guidance),
    ...validateChecks(manifest.checks, phaseIds),
    ...checkEvidenceTargets(manifest),
    ...checkReservedWords(manifest),
  ];
}

function checkIdentity({ metadata: { id, task_family }, plan }: DomainManifest, file: DomainFile): PathDiagnostic[] {
  const diagnostics: PathDiagnostic[] = [];
  if (id !== file.directoryName) {
    const message = `expected the directory's name, ${quote(file.directoryName)}, got ${quote(id)}`;
    diagnostics.push({ path: ['metadata', 'id'], code: 'domain-id', message });
  }
  if (plan.profile !== undefined && plan.profile !== id) {
    const message = `expected the profile's id, ${quote(id)}, got ${quote(plan.profile)}`;
    diagnostics.push({ path: ['plan', 'profile'], code: 'domain-id', message });
  }
  const path = ['metadata', 'task_family'];
  if (task_family === undefined && file.source === 'local') {
    diagnostics.push(
      createRuleDiagnostic(path, 'a draft needs a "task_family"', 'write task_family = "unknown" if none fits'),
    );
  } else if (task_family !== undefined && !TASK_FAMILIES.includes(task_family.toLowerCase())) {
    const hint = `${suggestName(task_family, TASK_FAMILIES)} ("unknown" fits any task)`;
    diagnostics.push(createRuleDiagnostic(path, `unknown task family ${quote(task_family)}`, hint));
  }
  return diagnostics;
}

function checkFormatVersion({
  metadata,
  plan,
  step_templates,
  vocabulary,
  evidence_targets,
}: DomainManifest): PathDiagnostic[] {
  const v1Only: [DocumentPath, unknown][] = [
    [['plan', 'profile'], plan.profile],
    [['plan', 'placeholders'], plan.placeholders],
    [['step_templates'], step_templates],
    [['vocabulary'], vocabulary],
    [['evidence_targets'], evidence_targets],
  ];
  if (metadata.schema_version === 'v2') {
    return v1Only
      .filter(([, value]) => value !== undefined)
      .map(([path]) => ({
        ...createRuleDiagnostic(path, `"${path.join('.')}" is not part of format v2`, 'remove it'),
        atKey: true,
      }));
  }
  const requiredFields: typeof v1Only = [
    ...v1Only,
    [['metadata', 'status'], metadata.status],
    [['plan', 'style'], plan.style],
  ];
  return requiredFields
    .filter(([, value]) => value === undefined)
    .map(([path]) => createRuleDiagnostic(path, `format v1 needs "${path.join('.')}"`, 'format v2 does without it'));
}

function checkPlan({ plan: { phases } }: DomainManifest): PathDiagnostic[] {
  const unknownPlaceholders = phases.flatMap(({ prompt }, index) =>
    (prompt.match(/\{(?!goal\}|port\})\w+\}/g) ?? []).map((name) =>
      createRuleDiagnostic(
        ['plan', 'phases', index, 'prompt'],
        `unknown placeholder ${quote(name)}`,
        'use {goal} or {port}',
      ),
    ),
  );
  const ids = phases.map(({ id }, index) => ({ value: id, path: ['plan', 'phases', index, 'id'] }));
  return [...checkDuplicates(ids, 'phase'), ...unknownPlaceholders];
}

function checkEvidenceTargets({ evidence_targets: targets, checks }: DomainManifest): PathDiagnostic[] {
  if (targets === undefined) return [];
  const { source, section, mappings } = targets;
  if (source && section && !mappings) return [];
  if (!source && !section && mappings) return validateMappings(mappings, listDeclaredChecks(checks));
  return [createRuleDiagnostic(['evidence_targets'], 'expected either "source" with "section", or "mappings"')];
}

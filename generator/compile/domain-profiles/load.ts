import type {
  DomainCheck,
  DomainManifest,
  DomainOverlay,
  DomainProfile,
  GuidanceVariant,
} from '../../../runtime/contract/generated/types.ts';
import validateManifest from '../../../runtime/contract/generated/validators/domain-manifest.js';
import validateOverlay from '../../../runtime/contract/generated/validators/domain-overlay.js';
import type { Diagnostic, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import type { SourceOptions } from '../compilation.ts';
import { DiagnosticReport } from '../diagnostic-report.ts';
import { SourceTree } from '../source-tree.ts';
import { type DomainFile, findDomainFiles, OVERLAY_FILE } from './discover.ts';
import { checkManifest } from './manifest.ts';
import { checkOverlay } from './overlay.ts';
import { listDeclaredChecks } from './sections.ts';
import { readToml } from './toml.ts';

type Sections = Pick<DomainOverlay, 'artifacts' | 'guidance' | 'checks'> & Pick<DomainManifest, 'evidence_targets'>;

type Obligations = Pick<DomainProfile, 'artifacts' | 'guidance' | 'checks'>;

const NO_OBLIGATIONS: Obligations = { artifacts: { required: [], groups: [] }, guidance: [], checks: [] };

const NOT_ADMITTED_WARNING = 'profile_not_admitted: it says "admitted", but an extension root supplies only drafts';

interface LoadedDomainProfiles {
  readonly profiles: DomainProfile[];
  readonly diagnostics: Diagnostic[];
}

/** Returns the valid Domain Profiles of `root`, then those of `extensionRoot`, and the diagnostics of the rest. */
export function loadDomainProfiles({ root, extensionRoot, overlay }: SourceOptions): LoadedDomainProfiles {
  const tree = new SourceTree(root, overlay);
  const report = new DiagnosticReport(tree);
  const loaded = new Map<string, DomainProfile>();
  for (const file of findDomainFiles(extensionRoot, { tree, report })) {
    const load = file.name === OVERLAY_FILE ? loadOverlay : loadManifest;
    const profile = report.tryStep(() => load(tree, file, loaded));
    if (profile) loaded.set(profile.id, profile);
  }
  return { profiles: [...loaded.values()], diagnostics: report.getDiagnostics() };
}

function loadManifest(tree: SourceTree, file: DomainFile, loaded: ReadonlyMap<string, DomainProfile>): DomainProfile {
  const { document, hash } = readToml(tree, file, validateManifest, (manifest) => [
    ...checkIdIsUnique(manifest.metadata.id, loaded),
    ...checkManifest(manifest, file),
  ]);
  return compileManifest(document, file, hash);
}

function loadOverlay(tree: SourceTree, file: DomainFile, loaded: ReadonlyMap<string, DomainProfile>): DomainProfile {
  const { document, hash } = readToml(tree, file, validateOverlay, (overlay) => [
    ...checkIdIsUnique(overlay.metadata.id, loaded),
    ...checkOverlay(overlay, file, loaded),
  ]);
  // `checkOverlay` has verified that the directory names an admitted base.
  return compileOverlay(document, loaded.get(file.directoryName) as DomainProfile, file, hash);
}

function checkIdIsUnique(id: string, loaded: ReadonlyMap<string, DomainProfile>): PathDiagnostic[] {
  const owner = loaded.get(id);
  if (owner === undefined) return [];
  const message = `the id ${quote(id)} already belongs to ${owner.path}`;
  const hint = 'a draft cannot replace another profile: choose a new id';
  return [{ path: ['metadata', 'id'], code: 'domain-id', message, hint }];
}

function compileManifest(manifest: DomainManifest, file: DomainFile, hash: string): DomainProfile {
  const { intent, phases } = manifest.plan;
  return {
    ...createHeader(manifest, file, hash),
    base: null,
    plan: { intent, phases },
    ...appendObligations(NO_OBLIGATIONS, manifest),
  };
}

function compileOverlay(overlay: DomainOverlay, base: DomainProfile, file: DomainFile, hash: string): DomainProfile {
  return { ...createHeader(overlay, file, hash), base: base.id, plan: base.plan, ...appendObligations(base, overlay) };
}

/** A profile is admitted only if it is in the reviewed catalog. Its own `status` is not sufficient. */
function createHeader(
  { metadata }: DomainManifest | DomainOverlay,
  { source, path }: DomainFile,
  hash: string,
): Omit<DomainProfile, keyof Obligations | 'base' | 'plan'> {
  const claimed = metadata.status === 'admitted';
  const admitted = claimed && source === 'embedded';
  return {
    formatVersion: 1,
    id: metadata.id,
    displayName: metadata.display_name,
    status: admitted ? 'admitted' : 'draft',
    source,
    path,
    hash,
    assuranceCeiling: admitted ? 'full' : 'static',
    warnings: claimed && !admitted ? [NOT_ADMITTED_WARNING] : [],
  };
}

function appendObligations(base: Obligations, sections: Sections): Obligations {
  const { required = [], groups = [] } = sections.artifacts ?? {};
  return {
    artifacts: { required: [...base.artifacts.required, ...required], groups: [...base.artifacts.groups, ...groups] },
    guidance: [...base.guidance, ...compileGuidance(sections)],
    checks: [...base.checks, ...compileChecks(sections)],
  };
}

function compileGuidance({ guidance }: Sections): GuidanceVariant[] {
  return Object.entries(guidance?.variants ?? {}).map(([name, { triggers, messages }]) => ({
    name,
    triggers,
    messages: Object.values(messages),
  }));
}

function compileChecks({ checks = {}, evidence_targets }: Sections): DomainCheck[] {
  return listDeclaredChecks(checks).map(({ binding, id, phases = [], goal_signals = [], params = {} }) => ({
    binding,
    id,
    phases,
    goalSignals: goal_signals,
    params,
    repairTargets: evidence_targets?.mappings?.[id] ?? [],
  }));
}

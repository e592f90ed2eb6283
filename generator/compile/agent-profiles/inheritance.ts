import { isDeepStrictEqual } from 'node:util';
import type { FlatAgentProfile, SectionFieldRule } from '../../../runtime/contract/generated/types.ts';
import { MAX_ANCESTORS } from '../../../runtime/contract/limits.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import type { SourceContext } from '../compilation.ts';
import type { Pack } from './pack.ts';
import type { PackRegistry } from './registry.ts';
import type { Section, SectionOwner, SectionOwners } from './sections.ts';

const EXTENDS_PATH = ['extends'];

/** Returns a flat profile for each pack of `registry` whose ancestry ends at a root. Reports inheritance errors. */
export function flattenPacks(
  registry: PackRegistry,
  owners: SectionOwners,
  { report }: SourceContext,
): FlatAgentProfile[] {
  const profilesByPack = new Map<Pack, FlatAgentProfile>();

  function flattenPack(pack: Pack, ancestors: readonly Pack[]): FlatAgentProfile {
    const known = profilesByPack.get(pack);
    if (known) return known;
    const [parent, ...earlier] = ancestors;
    const { profile, diagnostics } = applyInheritance(pack, parent && flattenPack(parent, earlier), owners);
    for (const diagnostic of diagnostics) report.addAtPath(pack.file, diagnostic);
    profilesByPack.set(pack, profile);
    return profile;
  }

  return [...registry.packs.values()].flatMap((pack) => {
    if (pack.parent !== undefined) registry.checkReference(pack.parent, { file: pack.file, path: EXTENDS_PATH });
    const ancestors = listAncestors(pack, registry);
    const diagnostic = checkAncestry(pack, ancestors);
    if (diagnostic) report.addAtPath(pack.file, diagnostic);
    return (ancestors.at(-1) ?? pack).parent === undefined ? [flattenPack(pack, ancestors)] : [];
  });
}

/** Returns the ancestors, nearest first. Stops at a root, an unknown parent, a cycle, or one step past the limit. */
function listAncestors(pack: Pack, { packs }: PackRegistry): Pack[] {
  const ancestors: Pack[] = [];
  let next = packs.get(pack.parent ?? '');
  while (next && !ancestors.includes(next) && ancestors.length <= MAX_ANCESTORS) {
    ancestors.push(next);
    next = packs.get(next.parent ?? '');
  }
  return ancestors;
}

function checkAncestry(pack: Pack, ancestors: readonly Pack[]): PathDiagnostic | undefined {
  if (ancestors.includes(pack)) {
    const cycle = [pack, ...ancestors].map(({ id }) => id).join(' -> ');
    return { path: EXTENDS_PATH, code: 'inheritance-cycle', message: `the profile extends itself: ${cycle}` };
  }
  if (ancestors.length <= MAX_ANCESTORS) return undefined;
  return { path: EXTENDS_PATH, code: 'limit-exceeded', message: `the profile has over ${MAX_ANCESTORS} ancestors` };
}

/** Applies `pack` over its flattened `parent`. Each field has its own merge rule, and none is merged recursively. */
function applyInheritance(
  pack: Pack,
  parent: FlatAgentProfile | undefined,
  owners: SectionOwners,
): { profile: FlatAgentProfile; diagnostics: PathDiagnostic[] } {
  const sections: FlatAgentProfile['sections'] = {};
  const diagnostics: PathDiagnostic[] = [];
  for (const owner of owners.values()) {
    const inherited = parent?.sections[owner.name] ?? {};
    const section = mergeSection(inherited, pack.sections[owner.name] ?? {}, owner);
    if (Object.keys(section).length > 0) sections[owner.name] = section;
    diagnostics.push(...checkMergeRules(pack, inherited, owner), ...checkShadowedFields(pack, inherited, owner));
  }
  const profile: FlatAgentProfile = {
    id: pack.id,
    ancestry: parent ? [parent.id, ...parent.ancestry] : [],
    prompt: pack.prompt ?? parent?.prompt,
    thinkingLevel: pack.thinkingLevel ?? parent?.thinkingLevel,
    settings: { ...parent?.settings, ...pack.settings },
    sections,
  };
  return { profile, diagnostics };
}

function mergeSection(inherited: Section, own: Section, { fields }: SectionOwner): Section {
  const merged = Object.entries(own).map(([field, value]) => [
    field,
    mergeField(inherited[field], value, fields?.[field]),
  ]);
  return { ...inherited, ...Object.fromEntries(merged) };
}

function mergeField(inherited: unknown, own: unknown, rule: SectionFieldRule | undefined): unknown {
  return rule?.merge === 'append' && Array.isArray(inherited) ? inherited.concat(own) : own;
}

/** Reports a field that both the pack and an ancestor set, and for which the section's owner declares no merge rule. */
function checkMergeRules(
  { sections }: Pack,
  inherited: Section,
  { name, fields = {}, manifestFile }: SectionOwner,
): PathDiagnostic[] {
  return Object.entries(sections[name] ?? {})
    .filter(([field]) => Object.hasOwn(inherited, field) && !Object.hasOwn(fields, field))
    .filter(([field, value]) => !isDeepStrictEqual(inherited[field], value))
    .map(([field]) => ({
      path: ['spec', name, field],
      code: 'ambiguous-inheritance',
      message: `an ancestor sets ${field} too, and it has no merge rule`,
      hint: `give it one under agentProfiles.section.fields in ${manifestFile}`,
    }));
}

/**
 * Reports a conflict between two precedence rules: a child overrides its ancestor, and a section overrides `common`.
 */
function checkShadowedFields(pack: Pack, inherited: Section, { name, fields = {} }: SectionOwner): PathDiagnostic[] {
  return Object.entries(fields).flatMap(([field, { overrides }]): PathDiagnostic[] => {
    const isShadowed = overrides && pack[overrides] && field in inherited && !(field in (pack.sections[name] ?? {}));
    if (!isShadowed) return [];
    return [
      {
        path: ['spec', 'common', overrides],
        code: 'ambiguous-inheritance',
        message: `an ancestor sets ${field} in ${name}, which would win over this value on that harness`,
        hint: `set ${field} in ${name} here too, or extend a profile that does not set it`,
      },
    ];
  });
}

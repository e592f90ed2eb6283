import type { SectionDeclaration } from '../../../runtime/contract/generated/types.ts';
import type { Validator } from '../../../runtime/contract/validator.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { findClosestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import { validateSchema } from '../../../runtime/documents/validate.ts';
import type { SourceContext } from '../compilation.ts';
import type { Conflict } from '../diagnostic-report.ts';
import { compileInputSchema, readInputSchema } from '../input-schema.ts';
import type { PackageFiles } from './layout.ts';

export type Section = Record<string, unknown>;

export interface SectionOwner extends SectionDeclaration {
  readonly manifestFile: string;
  /** Undefined if the section's schema is invalid. */
  readonly validate: Validator<unknown> | undefined;
}

export type SectionOwners = ReadonlyMap<string, SectionOwner>;

/** Returns the owner of each section that a manifest of `packages` declares, by name. Reports duplicate owners. */
export function readSectionOwners(packages: readonly PackageFiles[], context: SourceContext): SectionOwners {
  const owners = new Map<string, SectionOwner>();
  const conflicts: Conflict[] = [];
  const path = ['spec', 'agentProfiles', 'section', 'name'];
  for (const { directory, sharedFiles, manifest } of packages) {
    const section = manifest?.spec.agentProfiles?.section;
    if (!section) continue;
    const manifestFile = `${directory}/manifest.yaml`;
    const first = owners.get(section.name)?.manifestFile;
    if (first) {
      const message = `the section ${section.name} is already owned`;
      conflicts.push({
        first: { file: first, path },
        second: { file: manifestFile, path },
        code: 'duplicate-id',
        message,
      });
      continue;
    }
    const validate = context.report.tryStep(() =>
      compileInputSchema(readInputSchema(context.tree, { directory, sharedFiles }, section.schema).schema),
    );
    owners.set(section.name, { ...section, manifestFile, validate });
  }
  context.report.addConflicts(conflicts);
  return owners;
}

/**
 * Validates `section` against its owner's schema. A section without an owner is ignored, unless `name` looks like a
 * typo of a known one.
 */
export function checkSection(name: string, section: Section, owners: SectionOwners): PathDiagnostic[] {
  const owner = owners.get(name);
  if (owner) return owner.validate ? validateSchema(section, owner.validate, ['spec', name]) : [];
  const closestName = findClosestName(name, [...owners.keys()]);
  if (closestName === undefined) return [];
  const message = `no package owns the section ${quote(name)}`;
  return [{ path: ['spec', name], atKey: true, code: 'schema', message, hint: `did you mean "${closestName}"?` }];
}

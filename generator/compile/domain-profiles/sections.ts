import type {
  DeclaredCheck,
  DomainArtifacts,
  DomainCheckBindings,
  DomainGuidance,
  DomainManifest,
} from '../../../runtime/contract/generated/types.ts';
import validateParams from '../../../runtime/contract/generated/validators/domain-check-params.js';
import { type DocumentPath, type PathDiagnostic, suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import { validateSchema, walkData } from '../../../runtime/documents/validate.ts';
import paramsSchema from '../../../schemas/domain-check-params.schema.json' with { type: 'json' };

/** A name, and the path of its declaration. */
export interface DeclaredName {
  readonly value: string;
  readonly path: DocumentPath;
}

/** A check, with the name of the binding that declares it. */
interface BoundCheck extends DeclaredCheck {
  readonly binding: string;
  readonly path: DocumentPath;
}

/** The registered checks: the parameter schema has one property for each. */
const CHECK_IDS = Object.keys(paramsSchema.properties);

/** The format reserves the words of its own benchmark tasks, so that no profile is tuned to them. */
const RESERVED_WORDS = /sales|売上|東京|大阪|名古屋/;

/** Returns a `domain-rule` diagnostic at `path`. */
export function createRuleDiagnostic(path: DocumentPath, message: string, hint?: string): PathDiagnostic {
  return { path, code: 'domain-rule', message, ...(hint && { hint }) };
}

/** Reports each repetition in `names`, describing it with `noun`. */
export function checkDuplicates(names: readonly DeclaredName[], noun: string): PathDiagnostic[] {
  const first = new Map(names.toReversed().map((name) => [name.value, name]));
  return names
    .filter((name) => first.get(name.value) !== name)
    .map(({ path, value }) => createRuleDiagnostic(path, `the ${noun} ${quote(value)} is declared twice`));
}

/** Returns the required paths and the paths of every group. */
export function listArtifactPaths({ required = [], groups = [] }: DomainArtifacts): DeclaredName[] {
  return [
    ...required.map((value, index) => ({ value, path: ['artifacts', 'required', index] })),
    ...groups.flatMap(({ paths }, group) =>
      paths.map((value, index) => ({ value, path: ['artifacts', 'groups', group, 'paths', index] })),
    ),
  ];
}

/** Returns the id of each artifact group. */
export function listGroupIds({ groups = [] }: DomainArtifacts): DeclaredName[] {
  return groups.map(({ id }, index) => ({ value: id, path: ['artifacts', 'groups', index, 'id'] }));
}

/** Reports duplicate paths and group ids, and a preferred path that is not in its group. */
export function checkArtifacts(artifacts: DomainArtifacts): PathDiagnostic[] {
  const invalidPreferences = (artifacts.groups ?? []).flatMap(({ paths, preferred }, index) =>
    paths.includes(preferred)
      ? []
      : [
          createRuleDiagnostic(
            ['artifacts', 'groups', index, 'preferred'],
            `${quote(preferred)} is not among the group's paths`,
          ),
        ],
  );
  return [
    ...checkDuplicates(listArtifactPaths(artifacts), 'path'),
    ...checkDuplicates(listGroupIds(artifacts), 'group'),
    ...invalidPreferences,
  ];
}

/** Checks that a trigger has values exactly when its condition is not `always`. */
export function checkGuidance({ variants }: DomainGuidance): PathDiagnostic[] {
  return Object.entries(variants).flatMap(([name, { triggers }]) =>
    triggers.flatMap(({ condition, values = [] }, index) => {
      if ((condition === 'always') === (values.length === 0)) return [];
      const message = `the condition "${condition}" ${condition === 'always' ? 'takes no' : 'needs'} "values"`;
      return [createRuleDiagnostic(['guidance', 'variants', name, 'triggers', index], message)];
    }),
  );
}

/** Reports each string in the given sections that contains a reserved word. */
export function checkReservedWords({
  plan,
  step_templates,
  checks,
}: Partial<Omit<DomainManifest, 'metadata'>>): PathDiagnostic[] {
  const diagnostics: PathDiagnostic[] = [];
  walkData({ plan, step_templates, checks }, (value, path) => {
    const [word] = (typeof value === 'string' && RESERVED_WORDS.exec(value)) || [];
    if (word === undefined) return;
    const hint = "a profile serves many tasks: put the word in the task's goal";
    diagnostics.push(createRuleDiagnostic([...path], `the format reserves the word ${quote(word)}`, hint));
  });
  return diagnostics;
}

/** Returns the checks of all `bindings` as one list. */
export function listDeclaredChecks(bindings: DomainCheckBindings): BoundCheck[] {
  return Object.entries(bindings).flatMap(([binding, checks]) =>
    checks.map((check, index) => ({ ...check, binding, path: ['checks', binding, index] })),
  );
}

/** Checks that each check is registered, has valid parameters, and names only phases in `phaseIds`. */
export function validateChecks(bindings: DomainCheckBindings, phaseIds: readonly string[]): PathDiagnostic[] {
  return listDeclaredChecks(bindings).flatMap((check) => [
    ...(CHECK_IDS.includes(check.id) ? validateCheckParameters(check) : [createUnknownCheckDiagnostic(check)]),
    ...validateCheckPhases(check, phaseIds),
  ]);
}

/** Reports each key of `mappings` that is not the id of one of `checks`, because it would never be used. */
export function validateMappings(
  mappings: Readonly<Record<string, unknown>>,
  checks: readonly BoundCheck[],
): PathDiagnostic[] {
  const ids = [...new Set(checks.map(({ id }) => id))];
  return Object.keys(mappings)
    .filter((id) => !ids.includes(id))
    .map((id) => ({
      ...createRuleDiagnostic(
        ['evidence_targets', 'mappings', id],
        `this file declares no check ${quote(id)}`,
        suggestName(id, ids),
      ),
      atKey: true,
    }));
}

function createUnknownCheckDiagnostic({ id, path }: BoundCheck): PathDiagnostic {
  const hint = /command|shell|script$/.test(id)
    ? 'a profile cannot name a command: choose a registered check'
    : suggestName(id, CHECK_IDS);
  return { path: [...path, 'id'], code: 'domain-check-unknown', message: `unknown check ${quote(id)}`, hint };
}

function validateCheckParameters({ id, params = {}, path }: BoundCheck): PathDiagnostic[] {
  return validateSchema({ [id]: params }, validateParams).map((diagnostic) => ({
    ...diagnostic,
    path: [...path, 'params', ...diagnostic.path.slice(1)],
  }));
}

function validateCheckPhases({ phases = [], path }: BoundCheck, phaseIds: readonly string[]): PathDiagnostic[] {
  return phases.flatMap((phase, index) =>
    phaseIds.includes(phase)
      ? []
      : [
          createRuleDiagnostic(
            [...path, 'phases', index],
            `the plan has no phase ${quote(phase)}`,
            suggestName(phase, phaseIds),
          ),
        ],
  );
}

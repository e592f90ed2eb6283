import { isDeepStrictEqual } from 'node:util';
import type { InputFragment, Remedy, RequestBody } from '../../runtime/contract/remedies.ts';
import { diffValues, isMapping } from '../../runtime/util/data.ts';
import { areAlternatives, includesInput } from './remedies.ts';

/** A remedy, with what it changes in one failing request. */
export interface Candidate {
  readonly remedy: Remedy;
  /** The top-level fields that it adds, removes or changes. */
  readonly fields: readonly string[];
  /** The names, at any depth, of the fields that it changes, and the texts that it replaces, after `normalizeName`. */
  readonly names: ReadonlySet<string>;
  /** Whether a profile in the catalog has this setting. */
  readonly isKnown: boolean;
}

/** Top-level fields that remedies change together, such as the two names of the output limit, and those remedies. */
export interface FieldGroup {
  readonly fields: readonly string[];
  readonly candidates: readonly Candidate[];
}

/** Returns the `remedies` that change `request`, in their order. */
export function listCandidates(
  request: RequestBody,
  remedies: readonly Remedy[],
  knownInputs: readonly InputFragment[],
): Candidate[] {
  return remedies.flatMap((remedy) => {
    const differences = diffValues(request, remedy.transformRequest?.(request) ?? request, areSameShape);
    if (differences.length === 0) return [];
    const names = differences.flatMap(({ path, before, after }) => [
      path.findLast((segment) => typeof segment === 'string') ?? '',
      // A server may name the value that it rejects, and call the field something else.
      ...(typeof before === 'string' ? [before] : []),
      ...[before, after].flatMap((value) => (isMapping(value) ? Object.keys(value) : [])),
    ]);
    return {
      remedy,
      fields: [...new Set(differences.map(({ path }) => String(path[0])))],
      names: new Set(names.map(normalizeName)),
      isKnown: knownInputs.some((input) => includesInput(input, remedy.input)),
    };
  });
}

function areSameShape(before: unknown, after: unknown): boolean {
  if (Array.isArray(before) && Array.isArray(after)) return before.length === after.length;
  return isMapping(before) && isMapping(after);
}

/**
 * Partitions the fields in which `request` differs from `minimalRequest`, and those that `candidates` change, so that
 * every candidate, together with its alternatives, changes one group only.
 */
export function groupFields(
  request: RequestBody,
  minimalRequest: RequestBody,
  candidates: readonly Candidate[],
): FieldGroup[] {
  const differing = Object.keys(request).filter((field) => !isDeepStrictEqual(request[field], minimalRequest[field]));
  let groups: FieldGroup[] = differing.map((field) => ({ fields: [field], candidates: [] }));
  for (const candidate of candidates) {
    const related = groups.filter(
      (group) =>
        group.fields.some((field) => candidate.fields.includes(field)) ||
        group.candidates.some(({ remedy }) => areAlternatives(remedy, candidate.remedy)),
    );
    const merged = {
      fields: [...new Set([...related.flatMap(({ fields }) => fields), ...candidate.fields])],
      candidates: candidates.filter(
        (other) => other === candidate || related.some((group) => group.candidates.includes(other)),
      ),
    };
    groups = [...groups.filter((group) => !related.includes(group)), merged];
  }
  return groups;
}

/** Returns the `candidates` that change a field which `errorMessage` names, in any letter case and with any separators. */
export function findNamedCandidates(candidates: readonly Candidate[], errorMessage: string): Candidate[] {
  const words = new Set(errorMessage.match(/[\w-]+/g)?.map(normalizeName));
  return candidates.filter(({ names }) => !names.isDisjointFrom(words));
}

/** Returns `candidates` in the order in which to try them: by loss, then those that the catalog knows. */
export function sortByPreference(candidates: readonly Candidate[]): Candidate[] {
  return candidates.toSorted((a, b) => a.remedy.loss - b.remedy.loss || Number(b.isKnown) - Number(a.isKnown));
}

/** Whether `candidate` can be chosen together with all of `others`. */
export function isCompatible(candidate: Candidate, others: readonly Candidate[]): boolean {
  return !others.some(({ remedy }) => areAlternatives(remedy, candidate.remedy));
}

/** Yields every combination of `size` compatible `candidates`, those of earlier candidates first. */
export function* generateCombinations(candidates: readonly Candidate[], size: number): Generator<Candidate[]> {
  if (size === 0) {
    yield [];
    return;
  }
  for (const [index, first] of candidates.entries()) {
    const later = candidates.slice(index + 1).filter((other) => isCompatible(other, [first]));
    for (const rest of generateCombinations(later, size - 1)) yield [first, ...rest];
  }
}

function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[^a-z0-9]/g, '');
}

import { isDeepStrictEqual } from 'node:util';
import { ModelfitError } from '../../contract/errors.ts';
import type { EditLayer, EditPath, PrecedenceDecision, SafeguardDeclaration } from '../../contract/generated/types.ts';
import type { ConfigFileSnapshot, LayeredEdit } from './config-file.ts';
import { describeKey, getOverwrittenValue, isEmptyContainer, serializePath } from './key-paths.ts';

/** In order of precedence. A profile can conflict with the route only on unprotected keys, and overrides it there. */
const LAYERS: readonly EditLayer[] = ['optimization', 'route', 'agent-profile'];

/** An edit as a helper proposed it, before it is compared with the user's values. */
export interface ProposedEdit extends LayeredEdit {
  /** Names the proposer in a message, such as by its profile's id. */
  readonly source: string;
  /** The contract's safeguard for the key, and whether the support entry lets it narrow a user's value. */
  readonly safeguard?: SafeguardDeclaration & { readonly isDeclared: boolean };
}

export interface DesiredEdits {
  readonly edits: readonly ProposedEdit[];
  /** Whether the operator named the Agent Profile, in which case its edits count as the user's values. */
  readonly isAgentProfileExplicit: boolean;
}

interface UserIntent {
  readonly value: unknown;
  readonly description: string;
}

/**
 * Returns the edits of `desired` that take effect in `file`, in their proposed order, and a decision for each conflict.
 * Throws `user-conflict` if an optimization contradicts a user's value that no declared safeguard may narrow.
 */
export function resolveEditPrecedence(
  desired: DesiredEdits,
  file: ConfigFileSnapshot,
): { edits: LayeredEdit[]; decisions: PrecedenceDecision[] } {
  const proposed = desired.edits.filter((edit) => edit.file === file.name);
  const required = new EditIndex(proposed.filter((edit) => !edit.default));
  const acceptedIndex = new EditIndex();
  const accepted = new Map<ProposedEdit, LayeredEdit>();
  const decisions: PrecedenceDecision[] = [];

  for (const edit of proposed.toSorted((left, right) => getRank(left) - getRank(right))) {
    const [conflicting] = acceptedIndex.findConflicts(edit);
    const isDefault = edit.layer !== 'route' && (edit.default || edit.layer === 'agent-profile');
    let decision: Pick<PrecedenceDecision, 'outcome' | 'reason'> | undefined;
    if (conflicting) {
      const isReported = edit.layer !== 'route' && !isDeepStrictEqual(conflicting.value, edit.value);
      if (isReported)
        decision = { outcome: 'yielded', reason: `${conflicting.source} sets this key, which beats ${edit.source}` };
    } else if (isDefault) {
      if (hasOtherUserValue(edit, file))
        decision = { outcome: 'yielded', reason: `your own value beats ${edit.source}` };
    } else if (edit.layer === 'optimization') {
      const intent = findOpposingIntent(edit, file, required.findConflicts(edit), desired.isAgentProfileExplicit);
      decision = intent && resolveConflict(edit, intent, file);
    }
    if (decision) decisions.push({ layer: edit.layer, file: file.path, key: describeKey(edit.path), ...decision });
    if (conflicting || decision?.outcome === 'yielded') continue;
    acceptedIndex.add(edit);
    accepted.set(edit, isDefault ? { ...edit, default: true } : edit);
  }
  return { edits: proposed.flatMap((edit) => accepted.get(edit) ?? []), decisions };
}

/** Returns the rank of `value` under the edit's safeguard. A lower rank is more restrictive. */
export function getPermissiveness({ safeguard }: ProposedEdit, value: unknown): number {
  if (safeguard?.order) return typeof value === 'number' ? value : Number.MAX_VALUE;
  const values = safeguard?.values ?? [];
  const index = values.findIndex((listed) => isDeepStrictEqual(listed, value));
  return index < 0 ? values.length : index;
}

/** Finds conflicts between layers in time that does not depend on the number of edits. */
class EditIndex {
  /** The first edit at each layer and path. */
  readonly #atPath: Map<string, ProposedEdit> = new Map();
  /** The first edit beneath each layer and path. */
  readonly #beneathPath: Map<string, ProposedEdit> = new Map();

  constructor(edits: readonly ProposedEdit[] = []) {
    for (const edit of edits) this.add(edit);
  }

  add(edit: ProposedEdit): void {
    this.#atPath.getOrInsert(`${edit.layer} ${serializePath(edit.path)}`, edit);
    for (const ancestor of listAncestors(edit.path)) this.#beneathPath.getOrInsert(`${edit.layer} ${ancestor}`, edit);
  }

  /** Returns edits of other layers that set the key of `edit`, or where one sets a value and the other needs a container. */
  findConflicts(edit: ProposedEdit): ProposedEdit[] {
    const [path, ancestors] = [serializePath(edit.path), listAncestors(edit.path)];
    return LAYERS.filter((layer) => layer !== edit.layer).flatMap((layer) => {
      const above = ancestors
        .map((ancestor) => this.#atPath.get(`${layer} ${ancestor}`))
        .find((other) => other && !isEmptyContainer(other.value));
      const beneath = isEmptyContainer(edit.value) ? undefined : this.#beneathPath.get(`${layer} ${path}`);
      return this.#atPath.get(`${layer} ${path}`) ?? above ?? beneath ?? [];
    });
  }
}

function listAncestors(path: EditPath): string[] {
  return path.map((_, length) => serializePath(path.slice(0, length)));
}

/** A lower rank wins. */
function getRank({ layer, default: isDefault }: ProposedEdit): number {
  return LAYERS.indexOf(layer) + (isDefault ? LAYERS.length : 0);
}

function hasOtherUserValue({ path, value }: ProposedEdit, file: ConfigFileSnapshot): boolean {
  const userValue = getOverwrittenValue(file.user.data, path);
  return userValue !== undefined && !isDeepStrictEqual(userValue, value) && !isEmptyContainer(value);
}

/** Returns the user's value that differs from the optimization's `edit`: from the config, or from a named Agent Profile. */
function findOpposingIntent(
  edit: ProposedEdit,
  file: ConfigFileSnapshot,
  requiredConflicts: readonly ProposedEdit[],
  isAgentProfileExplicit: boolean,
): UserIntent | undefined {
  // The route would have replaced the user's value in any case.
  if (requiredConflicts.some(({ layer }) => layer === 'route')) return undefined;
  const [chosenEdit] = isAgentProfileExplicit ? requiredConflicts : [];
  const choice = chosenEdit && { value: chosenEdit.value, description: `the value of ${chosenEdit.source}` };
  const userValue = getOverwrittenValue(file.user.data, edit.path);
  const intent = userValue === undefined ? choice : { value: userValue, description: 'your own value' };
  return intent && !isDeepStrictEqual(intent.value, edit.value) ? intent : undefined;
}

function resolveConflict(
  edit: ProposedEdit,
  { value, description }: UserIntent,
  file: ConfigFileSnapshot,
): Pick<PrecedenceDecision, 'outcome' | 'reason'> {
  const { source, safeguard } = edit;
  const expected = edit.value === undefined ? 'absent' : JSON.stringify(edit.value);
  const difference = getPermissiveness(edit, value) - getPermissiveness(edit, edit.value);
  if (difference < 0)
    return { outcome: 'yielded', reason: `${description} is more restrictive than that of ${source}` };
  if (difference > 0 && safeguard?.isDeclared) {
    return {
      outcome: 'narrowed',
      reason: `safeguard ${safeguard.id} narrows ${description} to ${expected}, for ${source}`,
    };
  }
  throw new ModelfitError(
    'user-conflict',
    `${file.path}: ${source} needs ${describeKey(edit.path)} to be ${expected}, but ${description} differs. ` +
      'Change or remove that setting, or use another model',
  );
}

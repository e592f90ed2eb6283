import type { InferenceIdentityV1 } from '../contract/generated/types.ts';
import type { Mapping } from '../util/data.ts';

// The kinds of a property's value: a nested mapping, the identity's model id, or any other value.
const MAPPING = 0;
const MODEL_ID = 1;
const LITERAL = 2;

/** A position in the depth-first sequence of an identity's properties, and the first property that was stored there. */
interface TrieNode<Value> {
  depth: number;
  key: string;
  kind: typeof MAPPING | typeof MODEL_ID | typeof LITERAL;
  /** The property's value if `kind` is `LITERAL`, and otherwise the empty string. */
  literal: unknown;
  /** The position after the property. Undefined while no property is stored. */
  next: TrieNode<Value> | undefined;
  /** The other properties at this position, by `literal`. On a collision, the later one is in the earlier one's `siblings`. */
  siblings: Map<unknown, TrieNode<Value>> | undefined;
  /** The values of the identities that end at this position, by model id. */
  values: Map<unknown, Value> | undefined;
}

/**
 * A map whose keys are identities, compared by all their enumerable properties, in order. It is a trie, because building
 * and hashing a string key nearly doubles the time of a look-up. A `MODEL_ID` node stands for each value that equals the
 * model id, so identities that differ only in their model share one path, which stays in the processor's cache.
 */
export class IdentityMap<Value> {
  readonly #root: TrieNode<Value> = createNode();

  /** Returns the value that is stored for an equal identity. `identity` may be invalid or cyclic. */
  get(identity: unknown): Value | undefined {
    const modelId = (identity as Partial<InferenceIdentityV1> | undefined)?.inference?.model?.id;
    return followPath(this.#root, identity, 0, modelId, false)?.values?.get(modelId);
  }

  /** Stores `value` for `identity`, which must be valid. Stores nothing if `identity` contains a class instance. */
  set(identity: InferenceIdentityV1, value: Value): void {
    const modelId = identity.inference.model.id;
    const node = followPath(this.#root, identity, 0, modelId, true);
    if (!node) return;
    node.values ??= new Map();
    node.values.set(modelId, value);
  }
}

/** Returns a deep copy of the plain objects and strings in `data`. Throws a `RangeError` if `data` is cyclic. */
export function copyPlainData(data: unknown): unknown {
  // A string from a parser may be a slice that keeps its whole document in memory.
  if (typeof data === 'string') return JSON.parse(JSON.stringify(data));
  if (data?.constructor !== Object) return data;
  const entries: [string, unknown][] = [];
  for (const key in data) entries.push([key, copyPlainData((data as Mapping)[key])]);
  return Object.fromEntries(entries);
}

/** Returns the position that the properties of `mapping` lead to from `start`. `shouldInsert` adds those that are missing. */
function followPath<Value>(
  start: TrieNode<Value>,
  mapping: unknown,
  depth: number,
  modelId: unknown,
  shouldInsert: boolean,
): TrieNode<Value> | undefined {
  // A class instance is never a key, because its getters are fields of the identity but are not enumerable.
  if (mapping?.constructor !== Object) return undefined;
  let node: TrieNode<Value> | undefined = start;
  for (const key in mapping) {
    const value = (mapping as Mapping)[key];
    const matchesKey: boolean = node.key === key && node.depth === depth;
    // The first property at a position is tested here, one type at a time, so that V8 inlines each comparison.
    if (typeof value === 'string') {
      const matchesValue: boolean =
        node.kind === LITERAL ? value === node.literal : node.kind === MODEL_ID && value === modelId;
      node = matchesKey && matchesValue ? node.next : followProperty(node, depth, key, value, modelId, shouldInsert);
    } else if (typeof value === 'object') {
      node =
        matchesKey && node.kind === MAPPING
          ? node.next
          : followProperty(node, depth, key, value, modelId, shouldInsert);
      if (node === undefined) break;
      node = followPath(node, value, depth + 1, modelId, shouldInsert);
    } else node = followProperty(node, depth, key, value, modelId, shouldInsert);
    if (node === undefined) break;
  }
  return node;
}

/** Returns the position after the property `key` with `value`, at `first` or a sibling. `shouldInsert` adds it if needed. */
function followProperty<Value>(
  first: TrieNode<Value>,
  depth: number,
  key: string,
  value: unknown,
  modelId: unknown,
  shouldInsert: boolean,
): TrieNode<Value> | undefined {
  const scalarKind = value === modelId ? MODEL_ID : LITERAL;
  const kind = typeof value === 'object' ? MAPPING : scalarKind;
  const literal = kind === LITERAL ? value : '';
  let node: TrieNode<Value> | undefined = first;
  while (node?.next) {
    if (node.key === key && node.depth === depth && node.kind === kind && node.literal === literal) return node.next;
    if (shouldInsert) {
      node.siblings ??= new Map();
      node.siblings.getOrInsertComputed(literal, createNode);
    }
    node = node.siblings?.get(literal);
  }
  if (node && shouldInsert) Object.assign(node, { depth, key, kind, literal, next: createNode() });
  return node?.next;
}

/** Sets every field, so that all nodes have one hidden class. */
function createNode<Value>(): TrieNode<Value> {
  return { depth: 0, key: '', kind: LITERAL, literal: '', next: undefined, siblings: undefined, values: undefined };
}

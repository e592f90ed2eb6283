import type { ItemSegment } from './edit-path.ts';
import { isSourceCollection, isSourceMapping, listEntries, toPlainValue } from './source-value.ts';

export type ValueType = 'mapping' | 'list' | 'null' | 'scalar';

/** For a list that `DraftNode.toValue` built: the list that it derives from, and each item's index there. */
export const listOrigins: WeakMap<object, { list: unknown; indexes: number[] }> = new WeakMap();

/**
 * A mutable view of a source value, in which a child is found, set or deleted in constant time.
 * A list item keeps its key when others are deleted, and a new item gets a key past the original length.
 */
export class DraftNode {
  readonly #value: unknown;
  #children: Map<string | number, DraftNode> | undefined;
  #nextIndex: number;
  /** By field, then by that field's value: the keys of the items that have or had that value. */
  readonly #itemKeys = new Map<string | undefined, Map<unknown, Set<number>>>();

  constructor(value: unknown) {
    this.#value = value;
    this.#nextIndex = Array.isArray(value) ? value.length : 0;
  }

  get type(): ValueType {
    if (isSourceCollection(this.#value)) return isSourceMapping(this.#value) ? 'mapping' : 'list';
    return toPlainValue(this.#value) === null ? 'null' : 'scalar';
  }

  get children(): Map<string | number, DraftNode> {
    this.#children ??= new Map(listEntries(this.#value).map(([key, child]) => [key, new DraftNode(child)]));
    return this.#children;
  }

  /** Appends `item` to this list. */
  appendItem(item: unknown): void {
    this.children.set(this.#nextIndex, new DraftNode(item));
    this.indexItem(this.#nextIndex++);
  }

  /** Returns the keys of this list's items that `segment` selects. */
  findItemKeys({ where, equals, member }: ItemSegment): number[] {
    const keysByValue = this.#itemKeys.getOrInsertComputed(where, () => {
      const groups = Map.groupBy(this.children.keys().map(Number), (key) => this.#getItemField(key, where));
      return new Map(groups.entries().map(([value, keys]) => [value, new Set(keys)]));
    });
    const expected = member ?? equals;
    return [...(keysByValue.get(expected) ?? [])].filter((key) => this.#getItemField(key, where) === expected);
  }

  /** Updates the index of `findItemKeys` after the item at `key` has changed. */
  indexItem(key: number): void {
    for (const [field, keysByValue] of this.#itemKeys) {
      keysByValue.getOrInsertComputed(this.#getItemField(key, field), () => new Set()).add(key);
    }
  }

  /** Returns the current source value. A subtree that was never visited is the original object. */
  toValue(): unknown {
    if (!this.#children || !isSourceCollection(this.#value)) return this.#value;
    const entries = [...this.#children].map(([key, child]) => [key, child.toValue()] as const);
    if (this.type === 'mapping') return Object.fromEntries(entries);
    const list = entries.map(([, item]) => item);
    listOrigins.set(list, { list: this.#value, indexes: entries.map(([key]) => Number(key)) });
    return list;
  }

  /** Returns the scalar in `field` of the item at `key`, or the item itself if `field` is undefined. */
  #getItemField(key: number, field: string | undefined): unknown {
    const item = this.children.get(key);
    const node = field === undefined ? item : item?.children.get(field);
    return node?.type === 'scalar' ? toPlainValue(node.toValue()) : undefined;
  }
}

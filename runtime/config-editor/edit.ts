import { ModelfitError } from '../contract/errors.ts';
import type { EditPath, EditPathSegment } from '../contract/generated/types.ts';
import { quote } from '../documents/secrets.ts';
import { type DataPath, getChild } from '../util/data.ts';
import { getSyntax, type NativeConfig, parseConfig, runWithErrorLocation } from './config.ts';
import { DraftNode, type ValueType } from './draft-node.ts';
import { formatDataPath, isMemberPath, selectItemIndex } from './edit-path.ts';
import { rewriteConfig } from './rewrite.ts';
import { isSourceMapping, toPlainValue } from './source-value.ts';
import { ConfigError } from './syntax.ts';

/** The existing prefix of an edit path. `nodes` starts with the root, so it is one longer than `keys`. */
interface ResolvedPath {
  readonly nodes: readonly DraftNode[];
  readonly keys: DataPath;
  readonly missingSegments: EditPath;
}

/** Returns `config` with `value` at `path`. For several edits, a `ConfigDraft` is faster. */
export function setValue(config: NativeConfig, path: EditPath, value: unknown): NativeConfig {
  return new ConfigDraft(config).set(path, value).commit();
}

/** Returns `config` without the entry at `path`. For several edits, a `ConfigDraft` is faster. */
export function removeValue(config: NativeConfig, path: EditPath): NativeConfig {
  return new ConfigDraft(config).remove(path).commit();
}

/**
 * A batch of edits to one config. Each edit sees the earlier ones and takes time proportional to its own size;
 * `commit` then rewrites the text in time linear in the file. A text file is one string at the empty path.
 */
export class ConfigDraft {
  readonly #config: NativeConfig;
  #root: DraftNode;

  constructor(config: NativeConfig) {
    this.#config = config;
    this.#root = new DraftNode(config.format === 'text' ? config.text : getSyntax(config).source);
  }

  /** Returns the value at `path`, as `getValue` does. */
  get(path: EditPath): unknown {
    return toPlainValue(this.getSource(path));
  }

  /** Returns the value at `path` with the source text of its scalars, which `set` writes unchanged. */
  getSource(path: EditPath): unknown {
    const node = this.#findNode(path);
    return node && (isMemberPath(path) || node.toValue());
  }

  /** Returns the type and the entry count of the value at `path`, without copying the value. */
  inspect(path: EditPath): { type: ValueType; entryCount: number } | undefined {
    const node = this.#findNode(path);
    return node && { type: node.type, entryCount: node.children.size };
  }

  /** Sets `path` to `value`, and creates missing parents. A list member takes the value true. */
  set(path: EditPath, value: unknown): this {
    if (value === undefined || (isMemberPath(path) && value !== true)) {
      const message = `${this.#config.file}: expected a value to set, and true for a list member`;
      throw new ModelfitError('config-shape', message);
    }
    const resolved = this.#resolve(path);
    const last = path.at(-1);
    if (resolved.missingSegments.length > 0) this.#createEntry(resolved, value);
    else if (typeof last !== 'object') this.#replaceNode(resolved, value);
    else if (last.where !== undefined) this.#replaceNode(resolved, toListItem(last, value));
    for (const [depth, key] of resolved.keys.entries()) {
      if (typeof key === 'number') resolved.nodes[depth]?.indexItem(key);
    }
    return this;
  }

  /** Removes the entry at `path`, and every copy of a list member. Parents remain, even if they become empty. */
  remove(path: EditPath): this {
    const { nodes, keys, missingSegments } = this.#resolve(path);
    if (missingSegments.length > 0) return this;
    const [parent, last] = [nodes.at(-2), path.at(-1)];
    if (!parent) this.#root = new DraftNode(this.#config.format === 'text' ? undefined : {});
    else
      for (const key of typeof last === 'object' ? parent.findItemKeys(last) : keys.slice(-1))
        parent.children.delete(key);
    return this;
  }

  /** Returns the edited config, in which all other text is unchanged, or the original object if nothing differs. */
  commit(): NativeConfig {
    const config = this.#config;
    const value = this.#root.toValue();
    if (config.format === 'text' && (typeof value === 'string' || value === undefined)) {
      return value === config.text ? config : parseConfig({ ...config, text: value });
    }
    return runWithErrorLocation(config, () => rewriteConfig(config, value));
  }

  #findNode(path: EditPath): DraftNode | undefined {
    const { nodes, missingSegments } = this.#resolve(path);
    return missingSegments.length === 0 ? nodes.at(-1) : undefined;
  }

  #resolve(path: EditPath): ResolvedPath {
    const nodes = [this.#root];
    const keys: (string | number)[] = [];
    let node = this.#root;
    for (const segment of path) {
      const key = this.#resolveSegment(node, segment, keys);
      const child = key === undefined ? undefined : node.children.get(key);
      if (key === undefined || !child) break;
      node = child;
      nodes.push(child);
      keys.push(key);
    }
    return { nodes, keys, missingSegments: path.slice(keys.length) };
  }

  #resolveSegment(node: DraftNode, segment: EditPathSegment, path: DataPath): string | number | undefined {
    if (typeof segment === 'string') return segment;
    if (node.type !== 'list') return undefined;
    return runWithErrorLocation(this.#config, () => selectItemIndex(node.findItemKeys(segment), segment, path));
  }

  #replaceNode({ nodes, keys }: ResolvedPath, value: unknown): void {
    const key = keys.at(-1);
    if (key === undefined) this.#root = new DraftNode(value);
    else nodes.at(-2)?.children.set(key, new DraftNode(value));
  }

  #createEntry(resolved: ResolvedPath, value: unknown): void {
    const { nodes, keys, missingSegments } = resolved;
    const parent = nodes.at(-1);
    const [segment] = missingSegments;
    const container = wrapInContainers(missingSegments, value);
    const expectedType = typeof segment === 'string' ? 'mapping' : 'list';
    // A key with no value is how people leave a section empty.
    if (parent?.type === 'null') this.#replaceNode(resolved, container);
    else if (parent?.type !== expectedType) {
      runWithErrorLocation(this.#config, () => {
        // A text file has no syntax tree, and `getSyntax` reports that.
        getSyntax(this.#config);
        const actualType = parent?.type === 'scalar' ? typeof toPlainValue(parent.toValue()) : parent?.type;
        const message = `expected a ${expectedType} at ${formatDataPath(keys)}, got a ${actualType}`;
        throw new ConfigError('config-shape', message, keys);
      });
    } else if (typeof segment === 'string') parent.children.set(segment, new DraftNode(getChild(container, segment)));
    else parent.appendItem(getChild(container, 0));
  }
}

/** Returns the nested containers that lead along the path to `value`. */
function wrapInContainers([segment, ...rest]: EditPath, value: unknown): unknown {
  if (segment === undefined) return value;
  const child = wrapInContainers(rest, value);
  if (typeof segment === 'string') return { [segment]: child };
  return [segment.member ?? toListItem(segment, child)];
}

/** Adds the field that selects `item`, without which its path would no longer resolve. */
function toListItem({ where, equals }: Extract<EditPathSegment, { where: string }>, item: unknown): unknown {
  if (isSourceMapping(item) && (toPlainValue(getChild(item, where)) ?? equals) === equals) {
    return { [where]: equals, ...item };
  }
  throw new ModelfitError('config-shape', `expected a list item whose ${quote(where)} is ${quote(equals)}`);
}

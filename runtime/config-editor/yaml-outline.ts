import { type CST, isCollection, isMap, isScalar, isSeq, type ParsedNode } from 'yaml';
import type { DataPath } from '../util/data.ts';
import type { Span } from './splice.ts';

/** A key with its value, or a dash with its item. The span excludes surrounding comments. */
export interface YamlEntry extends Span {
  readonly key: string | number;
  readonly value: ParsedNode | null;
  /** The offset just after the colon or dash. */
  readonly afterIndicator: number;
  readonly isInBlock: boolean;
}

/** A mapping or list, with the entry whose value it is. The root has no `holder`. */
export interface YamlCollection {
  readonly node: OptionalNode;
  readonly holder: YamlEntry | undefined;
  readonly entries: readonly YamlEntry[];
}

type OptionalNode = ParsedNode | null | undefined;

/** Looks up the entries of a YAML syntax tree by path, indexing each collection on first use. */
export class YamlOutline {
  readonly text: string;
  readonly #root: OptionalNode;
  readonly #entryLists = new Map<OptionalNode, YamlEntry[]>();
  readonly #entryMaps = new Map<OptionalNode, Map<unknown, YamlEntry>>();

  constructor(text: string, root: OptionalNode) {
    this.text = text;
    this.#root = root;
  }

  /** Returns the entry at `path`: of two with equal keys, the last. */
  findEntry(path: DataPath): YamlEntry | undefined {
    if (path.length === 0) return undefined;
    const { node, entries } = this.getCollection(path.slice(0, -1));
    const entryMap = this.#entryMaps.getOrInsertComputed(
      node,
      () => new Map(entries.map((entry) => [entry.key, entry])),
    );
    return entryMap.get(path.at(-1));
  }

  getCollection(path: DataPath): YamlCollection {
    const holder = this.findEntry(path);
    const node = path.length === 0 ? this.#root : holder?.value;
    return { node, holder, entries: this.#listEntries(node) };
  }

  #listEntries(node: OptionalNode): YamlEntry[] {
    return this.#entryLists.getOrInsertComputed(node, () =>
      listEntryStarts(node).map((entry) => ({
        ...entry,
        end: this.#findValueEnd(entry.value) ?? entry.afterIndicator,
        isInBlock: isBlockCollection(node),
      })),
    );
  }

  /** The library's range of a block value includes the line break and later comments. */
  #findValueEnd(node: OptionalNode): number | undefined {
    if (isBlockCollection(node)) return this.#listEntries(node).at(-1)?.end;
    if (!node) return undefined;
    const [start, end] = node.range;
    if (start === end) return node.tag || node.anchor ? end : undefined;
    return end - (/\r?\n$/.exec(this.text.slice(Math.max(0, end - 2), end))?.[0].length ?? 0);
  }
}

export function isBlockCollection(node: OptionalNode): boolean {
  return isCollection(node) && !node.flow;
}

function listEntryStarts(node: OptionalNode): Omit<YamlEntry, 'end' | 'isInBlock'>[] {
  if (isMap(node)) {
    return node.items.map(({ key, value, srcToken }) => ({
      key: isScalar(key) ? key.source : '',
      value,
      start: srcToken?.start.find(({ type }) => /^(?:anchor|tag|explicit-key-ind)$/.test(type))?.offset ?? key.range[0],
      afterIndicator: findIndicatorEnd(srcToken?.sep, 'map-value-ind') ?? key.range[1],
    }));
  }
  if (!isSeq(node)) return [];
  const tokens = node.srcToken?.type === 'block-seq' ? node.srcToken.items : [];
  const dashEnds = tokens.flatMap(({ start }) => findIndicatorEnd(start, 'seq-item-ind') ?? []);
  return node.items.map((value, key) => {
    const dashEnd = dashEnds[key];
    const start = dashEnd === undefined ? value.range[0] : dashEnd - 1;
    return { key, value, start, afterIndicator: dashEnd ?? start - 1 };
  });
}

function findIndicatorEnd(
  tokens: readonly CST.SourceToken[] | undefined,
  type: CST.SourceToken['type'],
): number | undefined {
  const indicator = tokens?.find((token) => token.type === type);
  return indicator && indicator.offset + 1;
}

import { EVENT_ID, type Event, getScalarValue, SCALAR_STYLE } from 'js-yaml';
import type { DocumentPath } from './diagnostics.ts';

/** Where a value and its key start in the text. */
interface OutlineNode {
  readonly offset: number;
  readonly keyOffset: number;
  readonly children: Map<string, OutlineNode>;
}

interface RepeatedKey {
  readonly key: string;
  readonly offset: number;
  readonly firstOffset: number;
}

interface Outline {
  readonly root: OutlineNode;
  readonly repeatedKeys: readonly RepeatedKey[];
}

/** Returns the offsets and the repeated keys of the first document in `events`, which were parsed from `text`. */
export function buildOutline(text: string, events: readonly Event[]): Outline {
  const repeatedKeys: RepeatedKey[] = [];
  let next = 1;

  function readNode(keyOffset?: number): OutlineNode {
    const event = events[next++];
    const offset = getEventOffset(event) ?? keyOffset ?? 0;
    const children = new Map<string, OutlineNode>();
    if (event?.type === EVENT_ID.MAPPING || event?.type === EVENT_ID.SEQUENCE) {
      while (events[next]?.type !== EVENT_ID.POP) {
        if (event.type === EVENT_ID.MAPPING) readPair(children);
        else children.set(String(children.size), readNode(getEventOffset(events[next]) ?? offset));
      }
      next++;
    }
    return { offset, keyOffset: keyOffset ?? offset, children };
  }

  function readPair(children: Map<string, OutlineNode>): void {
    const event = events[next];
    const { offset } = readNode();
    const key = event?.type === EVENT_ID.SCALAR ? getScalarValue(text, event) : `@${offset}`;
    const value = readNode(offset);
    const first = children.get(key);
    if (first) repeatedKeys.push({ key, offset, firstOffset: first.keyOffset });
    else children.set(key, value);
  }

  return { root: readNode(), repeatedKeys };
}

/** Returns the offset of the value or key at `path`. For a missing field it returns the offset of the parent's key. */
export function findOffset(root: OutlineNode, path: DocumentPath, atKey: boolean): number {
  let node = root;
  for (const segment of path) {
    const child = node.children.get(String(segment));
    if (!child) return node.keyOffset;
    node = child;
  }
  return atKey || node.children.size > 0 ? node.keyOffset : node.offset;
}

function getEventOffset(event: Event | undefined): number | undefined {
  if (event === undefined) return undefined;
  if ('start' in event) return event.start;
  if (event.type !== EVENT_ID.SCALAR || event.valueStart < 0) return undefined;
  const quoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
  return event.valueStart - Number(quoted);
}

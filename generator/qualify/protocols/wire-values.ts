// Readers for JSON of unknown shape. A value of an unexpected type reads as an empty one.
import { getChild, isMapping, type Mapping } from '../../../runtime/util/data.ts';
import type { TokenUsage, TranscriptMessage } from './transcript.ts';

/** Returns the value of the JSON `text`, or undefined if it is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function readString(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function readMapping(value: unknown): Mapping {
  return isMapping(value) ? value : {};
}

export function readMappings(value: unknown): Mapping[] {
  return Array.isArray(value) ? value.filter(isMapping) : [];
}

/** Returns the text of `content`, which is a string or an array of parts. */
export function readText(content: unknown): string {
  if (typeof content === 'string') return content;
  return readMappings(content)
    .flatMap(({ text }) => (typeof text === 'string' ? text : []))
    .join('\n');
}

/** Maps a wire role to a transcript role. `developer` and unknown roles count as `system`. */
export function readRole(role: unknown): TranscriptMessage['role'] {
  return role === 'user' || role === 'assistant' || role === 'tool' ? role : 'system';
}

/** Returns the token counts of `usage`, or undefined if it states no output count. */
export function readUsage(usage: unknown, inputField: string, outputField: string): TokenUsage | undefined {
  const [inputTokens, outputTokens] = [getChild(usage, inputField), getChild(usage, outputField)];
  if (typeof outputTokens !== 'number') return undefined;
  return { inputTokens: typeof inputTokens === 'number' ? inputTokens : 0, outputTokens };
}

/** Returns every key and value in `value`, at any depth. It is iterative, since the nesting has no limit. */
export function listEntries(value: unknown): [key: string, value: unknown][] {
  const entries: [string, unknown][] = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  for (const [, child] of entries) {
    if (typeof child === 'object' && child !== null) for (const entry of Object.entries(child)) entries.push(entry);
  }
  return entries;
}

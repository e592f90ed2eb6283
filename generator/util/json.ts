import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';
import { configure } from 'safe-stable-stringify';

/** RFC 8785 is ECMAScript's JSON with keys sorted by UTF-16 code unit. `strict` rejects NaN and Infinity. */
const stringify = configure({ strict: true });

const ESCAPED_SURROGATE = /(?<!\\)(?:\\\\)*\\ud[89a-f]/;

/** Returns the RFC 8785 form of `value`. Throws on NaN, Infinity and lone surrogates. */
export function toCanonicalJson(value: unknown): string {
  const json = stringify(value) ?? 'null';
  if (json.includes('\\ud') && ESCAPED_SURROGATE.test(json))
    throw new TypeError('a lone surrogate has no canonical form');
  return json;
}

/** Returns the SHA-256 of the RFC 8785 form of `value`, as `sha256:HEX`. */
export function computeRecordDigest(value: unknown): string {
  return `sha256:${bytesToHex(sha256(Buffer.from(toCanonicalJson(value))))}`;
}

/** Returns `value` as the text of a committed file: indented for review, with sorted keys. */
export function serializeRecord(value: unknown): string {
  return `${stringify(value, null, 2)}\n`;
}

/** Returns `document` as the text of an indented JSON file, keeping its key order. */
export function formatJsonFile(document: object): string {
  return `${JSON.stringify(document, null, 2)}\n`;
}

const MAX_COMPACT_LINE_LENGTH = 160;

/** As `formatJsonFile`, but writes each object or array that fits in a line on one line, to keep a git diff short. */
export function formatCompactJsonFile(document: object): string {
  return `${formatCompactValue(document, '', '')}\n`;
}

/** Formats `value` after `indent` and `keyPrefix`, which is empty for an array item. */
function formatCompactValue(value: unknown, indent: string, keyPrefix: string): string {
  const line = indent + keyPrefix + JSON.stringify(value, null, 1).replace(/\n */g, ' ');
  if (line.length <= MAX_COMPACT_LINE_LENGTH || typeof value !== 'object' || value === null) return line;
  const isArray = Array.isArray(value);
  const members = Object.entries(value)
    .filter(([, member]) => member !== undefined)
    .map(([key, member]) => formatCompactValue(member, `${indent}  `, isArray ? '' : `${JSON.stringify(key)}: `));
  const [open, close] = isArray ? '[]' : '{}';
  return `${indent}${keyPrefix}${open}\n${members.join(',\n')}\n${indent}${close}`;
}

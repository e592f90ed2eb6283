/**
 * The entries of a held-values file that restore the user's text, where the prior values alone would not. They are
 * kept out of the state, because any line of a config may contain a secret.
 */
import { isDeepStrictEqual } from 'node:util';
import { type NativeConfig, parseConfig } from '../../config-editor/config.ts';
import { applyLinePatch, createLinePatch, type LinePatch, splitLines } from '../../config-editor/line-patch.ts';
import { decodeSourceValue, encodeSourceValue, toPlainValue } from '../../config-editor/source-value.ts';
import type { EditPath, OwnedKey } from '../../contract/generated/types.ts';
import { computeSha256Hex } from '../../contract/integrity.ts';
import { DiagnosticsError } from '../../documents/diagnostics.ts';
import type { HeldValues } from '../held-values.ts';
import { getPriorValue } from './config-file.ts';
import { serializePath } from './key-paths.ts';

const SOURCE_PREFIX = 'source ';
const PATCH_PREFIX = 'patch ';
const VERSION_1_SUFFIX = / below [\da-f]{64}$/;

/** Returns the entry that stores `source`, the value that an edit at `path` overwrote, with its source text. */
export function createSourceEntry(path: EditPath, source: unknown): [name: string, value: unknown] {
  return [SOURCE_PREFIX + serializePath(path), encodeSourceValue(source)];
}

/** Returns the prior value of `key` with its source text, or undefined if `held` has no entry for that value. */
export function getHeldSource(held: HeldValues, key: OwnedKey): unknown {
  const encoded = held[SOURCE_PREFIX + serializePath(key.path)];
  if (encoded === undefined) return undefined;
  const source = decodeSourceValue(encoded);
  // During a transition the file has the entries of two plans, so this one may belong to the other.
  return JSON.stringify(toPlainValue(source)) === JSON.stringify(getPriorValue(key, held)) ? source : undefined;
}

/** Returns the entry that turns `revertedText` into `originalText`, or no entry if they are equal. */
export function createTextPatchEntry(revertedText: string = '', originalText: string = ''): HeldValues {
  if (revertedText === originalText) return {};
  return { [PATCH_PREFIX + computeSha256Hex(revertedText)]: createLinePatch(revertedText, originalText) };
}

/** Returns `reverted` with the original formatting, unless the user has edited the lines that the patch replaces. */
export function applyTextPatch(reverted: NativeConfig, held: HeldValues): NativeConfig {
  const { text } = reverted;
  if (text === undefined) return reverted;
  const patchNames = Object.keys(held).filter((name) => name.startsWith(PATCH_PREFIX));
  const exactName = PATCH_PREFIX + computeSha256Hex(text);
  for (const name of patchNames.includes(exactName) ? [exactName] : patchNames) {
    const patched = parseIfEquivalent(reverted, applyLinePatch(text, held[name] as LinePatch));
    if (patched) return patched;
  }
  return reverted;
}

/** Returns the serialized paths for which `held` has the per-edit line entries of the first release. */
export function listVersion1Paths(held: HeldValues): Set<string> {
  const names = Object.keys(held).filter((name) => VERSION_1_SUFFIX.test(name));
  return new Set(names.map((name) => name.replace(VERSION_1_SUFFIX, '')));
}

/**
 * Reverts the edit at `path` on `edited` with such an entry, which is named by the digest of the line above it and has
 * the lines as written and as they were. Returns `reverted` if those lines have changed.
 */
export function applyVersion1Lines(
  edited: NativeConfig,
  reverted: NativeConfig,
  path: EditPath,
  held: HeldValues,
): NativeConfig {
  const lines = splitLines(edited.text ?? '');
  for (let start = 0; start <= lines.length; start++) {
    const name = `${serializePath(path)} below ${computeSha256Hex(lines[start - 1] ?? '')}`;
    const [written, original] = (held[name] as [string[], string[]] | undefined) ?? [];
    if (!original || !written?.every((line, index) => line === (lines[start + index] ?? ''))) continue;
    const restored = parseIfEquivalent(reverted, lines.toSpliced(start, written.length, ...original).join(''));
    if (restored) return restored;
  }
  return reverted;
}

/** Returns `config` with `text`, provided that `text` has the same data. */
function parseIfEquivalent(config: NativeConfig, text: string | undefined): NativeConfig | undefined {
  if (text === undefined) return undefined;
  try {
    const candidate = parseConfig({ ...config, text });
    return isDeepStrictEqual(candidate.data, config.data) ? candidate : undefined;
  } catch (error) {
    if (error instanceof DiagnosticsError) return undefined;
    throw error;
  }
}

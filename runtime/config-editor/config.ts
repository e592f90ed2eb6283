import type { NativeFile } from '../contract/generated/types.ts';
import { MAX_NESTING, MAX_SOURCE_BYTES } from '../contract/limits.ts';
import { createFileError, createPositionFinder, DiagnosticsError } from '../documents/diagnostics.ts';
import { type DataPath, exceedsDepth, isMapping } from '../util/data.ts';
import { readJson } from './json.ts';
import { toPlainValue } from './source-value.ts';
import { ConfigError, type Syntax } from './syntax.ts';
import { readToml } from './toml.ts';
import { readYaml } from './yaml.ts';

interface ConfigSource {
  /** The file's name in errors. */
  readonly file: string;
  readonly format: NativeFile['format'];
  readonly dialect?: NativeFile['dialect'];
  /** Undefined if the file does not exist. */
  readonly text: string | Uint8Array | undefined;
}

/** One of an agent's own files, parsed. */
export interface NativeConfig extends ConfigSource {
  readonly text: string | undefined;
  readonly data: unknown;
}

const BOM = '\uFEFF';
const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const syntaxes = new WeakMap<NativeConfig, Syntax>();

/** Parses `source` as its agent does. A file that is missing, empty or all comments contains an empty mapping. */
export function parseConfig(source: ConfigSource): NativeConfig {
  const { file, format, dialect } = source;
  const text = decodeText(source);
  const unparsed = { file, format, dialect, text, data: text };
  if (format === 'text') return unparsed;
  const { syntax, data } = runWithErrorLocation(unparsed, () => parseText(unparsed));
  const config = { ...unparsed, data };
  syntaxes.set(config, syntax);
  return config;
}

/** Returns the syntax tree of `config`. */
export function getSyntax(config: NativeConfig): Syntax {
  return syntaxes.getOrInsertComputed(config, () => parseText(config).syntax);
}

/**
 * Runs `action`, and gives a `ConfigError` from it the file, line and column in `config`.
 * The line's text is never shown, because any value in a config may be a credential.
 */
export function runWithErrorLocation<Result>(config: NativeConfig, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    const { code, message, location, hint } = error;
    const offset = typeof location === 'number' ? location : findNearestOffset(getSyntax(config), location);
    const { file, line, column } = createPositionFinder(config.file, normalizeText(config.text))(offset);
    throw new DiagnosticsError([{ file, line, column, code, message, ...(hint && { hint }) }]);
  }
}

/** Gives `edited` the BOM, the line endings and the final line break, or its absence, of `original`. */
export function restoreBomAndLineEndings(original: string | undefined = '', edited: string): string {
  const bom = original.startsWith(BOM) ? BOM : '';
  const body = original === bom || original.endsWith('\n') ? edited : edited.replace(/\n$/, '');
  return bom + (usesCrlf(original) ? body.replaceAll('\n', '\r\n') : body);
}

function decodeText({ file, text }: ConfigSource): string | undefined {
  if (text !== undefined && Buffer.byteLength(text) > MAX_SOURCE_BYTES) {
    throw createFileError(file, 'limit-exceeded', `the file is larger than the limit of ${MAX_SOURCE_BYTES} bytes`);
  }
  try {
    return typeof text === 'object' ? decoder.decode(text) : text;
  } catch {
    throw createFileError(file, 'encoding', 'expected UTF-8 text', 'save the file as UTF-8');
  }
}

function parseText(config: NativeConfig): { syntax: Syntax; data: unknown } {
  try {
    const syntax = readSyntax(config);
    const data = toPlainValue(syntax.source);
    if (!isMapping(data)) throw new ConfigError('config-shape', 'expected a mapping at the top level', 0);
    if (!exceedsDepth(data, MAX_NESTING)) return { syntax, data };
  } catch (error) {
    // The parsers are recursive, so much deeper nesting overflows the stack.
    if (!(error instanceof RangeError)) throw error;
  }
  throw new ConfigError('limit-exceeded', `nesting is deeper than the limit of ${MAX_NESTING} levels`, 0);
}

function readSyntax({ format, dialect, text: rawText }: NativeConfig): Syntax {
  const text = normalizeText(rawText);
  switch (format) {
    case 'json':
      return readJson(text, dialect === 'strict-json' || dialect === 'line-comment-json' ? dialect : 'jsonc');
    case 'json5':
      return readJson(text, 'json5');
    case 'yaml':
      return readYaml(text, dialect === 'yaml-1.1' ? '1.1' : '1.2');
    case 'toml':
      if (dialect === 'toml-1.0' && rawText?.startsWith(BOM)) {
        const message = 'the agent cannot load this file, because it starts with a byte order mark';
        throw new ConfigError('encoding', message, 0, 'save the file as UTF-8 without a BOM');
      }
      return readToml(text, dialect === 'toml-1.0' ? '1.0' : '1.1');
    case 'text':
      throw new ConfigError('config-shape', 'a text file has no keys: expected an empty path and a string', 0);
  }
}

function findNearestOffset(syntax: Syntax, path: DataPath): number {
  return path.length === 0 ? 0 : (syntax.findOffset(path) ?? findNearestOffset(syntax, path.slice(0, -1)));
}

/** Returns `text` without a BOM, with LF line endings, and with a final line break. */
function normalizeText(text: string | undefined = ''): string {
  const body = text.startsWith(BOM) ? text.slice(1) : text;
  const lines = usesCrlf(body) ? body.replaceAll('\r\n', '\n') : body;
  return lines === '' || lines.endsWith('\n') ? lines : `${lines}\n`;
}

/** False for a file with mixed line endings, which keeps each as it is. */
function usesCrlf(text: string): boolean {
  return text.includes('\r\n') && !/(?<!\r)\n/.test(text);
}

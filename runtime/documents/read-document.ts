import type { ModelfitError } from '../contract/errors.ts';
import { MAX_SOURCE_BYTES } from '../contract/limits.ts';
import type { Validator } from '../contract/validator.ts';
import { type ReadOptions, readLimitedFile } from '../util/read-file.ts';
import { createFileError, DiagnosticsError } from './diagnostics.ts';
import { locateDiagnostics, parseDocument, type SourceText } from './parse.ts';
import { validatePlainData, validateSchema } from './validate.ts';

const decoder = new TextDecoder('utf-8', { fatal: true });

/**
 * Reads and validates a YAML or JSON file. Throws a `DiagnosticsError` that lists every error, under the name
 * `displayPath`.
 */
export function readDocument<Document>(
  file: string,
  validate: Validator<Document>,
  displayPath: string = file,
): Document {
  return parseValidDocument({ file: displayPath, text: readText(file, displayPath) }, validate);
}

/** Parses and validates `source`. Throws a `DiagnosticsError` that lists every error. */
export function parseValidDocument<Document>(source: SourceText, validate: Validator<Document>): Document {
  const value = parseDocument(source);
  const diagnostics = [...validatePlainData(value), ...validateSchema(value, validate)];
  if (diagnostics.length > 0) throw new DiagnosticsError(locateDiagnostics(source, diagnostics));
  return value as Document;
}

/** Returns the text of a UTF-8 file or pipe, without a BOM and with LF line ends. Errors name it `displayPath`. */
export function readText(file: string, displayPath: string = file): string {
  return decodeSourceText(readSourceBytes(file, displayPath, { allowStreams: true }), displayPath);
}

/** Decodes the UTF-8 `bytes` of the file `displayPath`, removing a BOM and converting line ends to LF. */
export function decodeSourceText(bytes: Uint8Array, displayPath: string): string {
  try {
    return decoder.decode(bytes).replace(/\r\n?/g, '\n');
  } catch {
    throw createFileError(displayPath, 'encoding', 'expected UTF-8 text', 'save the file as UTF-8');
  }
}

/** Returns the bytes of a file that a user wrote. Throws a `DiagnosticsError` that names it `displayPath`. */
export function readSourceBytes(file: string, displayPath: string, options: Partial<ReadOptions> = {}): Buffer {
  try {
    return readLimitedFile(file, { maxBytes: MAX_SOURCE_BYTES, ...options });
  } catch (error) {
    const { code, message } = error as ModelfitError;
    throw createFileError(displayPath, code, message);
  }
}

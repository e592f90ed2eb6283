import { parseConfig } from '../../../runtime/config-editor/config.ts';
import { listTomlLocations } from '../../../runtime/config-editor/toml-outline.ts';
import { computeDigest } from '../../../runtime/contract/integrity.ts';
import { MAX_DOMAIN_FILE_BYTES } from '../../../runtime/contract/limits.ts';
import type { Validator } from '../../../runtime/contract/validator.ts';
import {
  createFileError,
  createPositionFinder,
  type Diagnostic,
  DiagnosticsError,
  type DocumentPath,
  type PathDiagnostic,
} from '../../../runtime/documents/diagnostics.ts';
import type { SourceText } from '../../../runtime/documents/parse.ts';
import { decodeSourceText } from '../../../runtime/documents/read-document.ts';
import { validatePlainData, validateSchema } from '../../../runtime/documents/validate.ts';
import type { SourceTree } from '../source-tree.ts';
import type { DomainFile } from './discover.ts';

/** Specified by the manifest format, so that every tool computes the same hash for a file. */
const HASH_DOMAIN = 'commandagent-profile-manifest-v1\0';

/**
 * Returns the document in `file` and its hash. Throws a `DiagnosticsError` if `validate` rejects it, or else if `rules`
 * returns diagnostics.
 */
export function readToml<Document>(
  tree: SourceTree,
  file: DomainFile,
  validate: Validator<Document>,
  rules: (document: Document) => PathDiagnostic[],
): { document: Document; hash: string } {
  if (tree.getType(file.treePath) !== 'file') {
    throw createFileError(file.treePath, 'domain-layout', 'expected a regular file that is not a symbolic link');
  }
  const bytes = tree.readBytes(file.treePath, MAX_DOMAIN_FILE_BYTES);
  const source = { file: file.treePath, text: decodeSourceText(bytes, file.treePath) };
  const value = parseConfig({ ...source, format: 'toml' }).data;
  const schemaErrors = [...validatePlainData(value), ...validateSchema(value, validate)];
  const diagnostics = schemaErrors.length > 0 ? schemaErrors : rules(value as Document);
  if (diagnostics.length > 0) throw new DiagnosticsError(locateInToml(source, diagnostics));
  // A committed record must not depend on a checkout's line ends. A draft is identified by its exact bytes.
  const hashedBytes = file.source === 'embedded' ? Buffer.from(source.text) : bytes;
  return { document: value as Document, hash: computeFramedHash(file.name, hashedBytes) };
}

function computeFramedHash(fileName: string, content: Buffer): string {
  const frames = [Buffer.from(fileName), content].flatMap((part) => {
    const length = Buffer.alloc(8);
    length.writeBigUInt64BE(BigInt(part.length));
    return [length, part];
  });
  return computeDigest(Buffer.concat([Buffer.from(HASH_DOMAIN), ...frames]));
}

/** Adds a line and column to each diagnostic. A missing key is located at the table that should contain it. */
function locateInToml({ file, text }: SourceText, diagnostics: readonly PathDiagnostic[]): Diagnostic[] {
  const offsetsByPath = new Map<string, { key: number; value: number }>();
  // Iterates in reverse, so that a table that several lines define gets the offset of the first.
  for (const { at, start, valueStart } of listTomlLocations(text).reverse()) {
    for (const path of listPathPrefixes(at)) offsetsByPath.set(path, { key: start, value: start });
    if (valueStart !== undefined) offsetsByPath.set(at.join('\n'), { key: start, value: valueStart });
  }
  const findPosition = createPositionFinder(file, text);
  return diagnostics.map(({ path, atKey, ...diagnostic }) => {
    const offsets = offsetsByPath.get(listPathPrefixes(path).findLast((prefix) => offsetsByPath.has(prefix)) ?? '');
    return { ...findPosition((atKey ? offsets?.key : offsets?.value) ?? 0), ...diagnostic };
  });
}

function listPathPrefixes(path: DocumentPath): string[] {
  return path.map((_, depth) => path.slice(0, depth + 1).join('\n'));
}

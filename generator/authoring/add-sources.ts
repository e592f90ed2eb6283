import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { readText } from '../../runtime/documents/read-document.ts';
import type { SourceCatalog } from '../catalog/source-catalog.ts';
import { writeEditorSchemas } from './templates.ts';

/**
 * Adds `files` (text by root-relative path) to `catalog`, and returns the paths written. A file that already has the same
 * text is skipped. Nothing is written if a file exists with other text, or if a new file has a diagnostic.
 */
export async function addSources(catalog: SourceCatalog, files: ReadonlyMap<string, string>): Promise<string[]> {
  const { root } = catalog;
  const newFiles = new Map([...files].filter(([file]) => !existsSync(resolve(root, file))));
  const conflictingFiles = [...files.keys()].filter(
    (file) => !newFiles.has(file) && readText(resolve(root, file), file) !== files.get(file),
  );
  if (conflictingFiles.length > 0) {
    throw new ModelfitError(
      'target-exists',
      `${conflictingFiles.join(', ')} would be overwritten; nothing was written`,
    );
  }

  await catalog.writeEdits(newFiles, { blockOn: 'edited' });
  writeEditorSchemas(root);
  return [...newFiles.keys()];
}

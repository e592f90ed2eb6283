import { cpSync, mkdtempDisposableSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { SUPPORT_DIRECTORY } from '../compile/layout.ts';
import { type SourceEdits, SourceTree } from '../compile/source-tree.ts';
import { SourceCatalog } from './source-catalog.ts';

/** A copy of a catalog's sources, in which a change is prepared so that the catalog changes only once it is accepted. */
export interface StagedCatalog extends Disposable {
  readonly root: string;
  /** Returns the records, manifests and lockfiles that were added or changed in the copy. */
  listEdits(): SourceEdits;
  /** Throws `source-changed` if a file of `edits` has received another change in the catalog since it was copied. */
  assertNoConcurrentEdits(edits: SourceEdits): void;
  /** Calls `assertNoConcurrentEdits`, and writes the files of `listEdits`, all or none. Returns their paths. */
  commit(): Promise<string[]>;
}

/** Copies the sources of the catalog at `root` to a temporary directory, which shares its installed agents. */
export function stageCatalog(root: string): StagedCatalog {
  const directory = mkdtempDisposableSync(join(tmpdir(), 'modelfit-'));
  process.on('exit', directory.remove);
  cpSync(join(root, 'agents'), join(directory.path, 'agents'), { recursive: true, dereference: true });
  symlinkSync(resolve(root, '.cache'), join(directory.path, '.cache'));
  const originalTexts = readSources(directory.path);
  const listEdits = (): SourceEdits =>
    new Map([...readSources(directory.path)].filter(([file, text]) => text !== originalTexts.get(file)));
  const assertNoConcurrentEdits = (edits: SourceEdits): void => {
    const tree = new SourceTree(root);
    for (const [file, editedText] of edits) {
      const text = tree.exists(file) ? tree.readSource(file).text : undefined;
      if (text !== originalTexts.get(file) && text !== editedText)
        throw new ModelfitError('source-changed', `${file} changed during the run, so nothing was written`);
    }
  };
  return {
    root: directory.path,
    listEdits,
    assertNoConcurrentEdits,
    async commit() {
      // Entries are written last, so that a killed process leaves none that refers to a missing profile or receipt.
      const isEntry = ([file]: readonly [string, unknown]): number => Number(file.startsWith(SUPPORT_DIRECTORY));
      const edits = new Map([...listEdits()].sort((left, right) => isEntry(left) - isEntry(right)));
      const catalog = await SourceCatalog.open({ root });
      assertNoConcurrentEdits(edits);
      await catalog.writeEdits(edits);
      return [...edits.keys()];
    },
    [Symbol.dispose]() {
      process.off('exit', directory.remove);
      directory.remove();
    },
  };
}

/** Returns the text of each record, manifest and lockfile by its path. A staged command changes no other kind of file. */
function readSources(root: string): Map<string, string> {
  const tree = new SourceTree(root);
  const files = tree.listFiles('agents').files.filter((path) => /\.(ya?ml|json|txt)$/.test(path));
  return new Map(files.map((path) => [`agents/${path}`, tree.readSource(`agents/${path}`).text]));
}

import type { NativeConfig } from '../../config-editor/config.ts';
import { ConfigDraft } from '../../config-editor/edit.ts';
import { isSourceMapping } from '../../config-editor/source-value.ts';
import type { ConfigFileSnapshot, Manifest } from './config-file.ts';
import { isCoveredBy, overlapsPatterns } from './key-paths.ts';

/**
 * Returns `files` with the user-owned values of `backup` merged into their `user` content, as source text. Both sides
 * have modelfit's keys reverted, each by its own record, so a backup cannot bring a profile back.
 */
export function mergeBackup(
  { userOwned }: Manifest,
  files: readonly ConfigFileSnapshot[],
  backup: readonly ConfigFileSnapshot[],
): ConfigFileSnapshot[] {
  return files.map((file) => {
    const saved = backup.find(({ name }) => name === file.name);
    const patterns = userOwned[file.name];
    if (saved?.user.text === undefined || !patterns?.length) return file;
    const declared = new ConfigDraft(saved.user);
    removeUndeclaredKeys(declared, patterns, declared.getSource([]), []);
    // Where the home has no such file, the backup's whole text is used, with its comments.
    const user =
      file.user.text === undefined
        ? { ...declared.commit(), file: file.path }
        : mergeSource(file.user, declared.getSource([]));
    return { ...file, user, mergedFrom: [file, saved] };
  });
}

/** Removes from `draft` what `patterns` do not cover in `value`, which is at `path`. */
function removeUndeclaredKeys(draft: ConfigDraft, patterns: readonly string[], value: unknown, path: string[]): void {
  if (isCoveredBy(patterns, path)) return;
  if (!isSourceMapping(value) || !overlapsPatterns(patterns, path)) draft.remove(path);
  else for (const [key, child] of Object.entries(value)) removeUndeclaredKeys(draft, patterns, child, [...path, key]);
}

/** Returns `config` with `source` merged in. Mappings merge key by key; any other value, also a list, is replaced. */
function mergeSource(config: NativeConfig, source: unknown): NativeConfig {
  const draft = new ConfigDraft(config);
  const mergeValue = (value: unknown, path: string[]): void => {
    if (!isSourceMapping(value) || draft.inspect(path)?.type !== 'mapping') draft.set(path, value);
    else for (const [key, child] of Object.entries(value)) mergeValue(child, [...path, key]);
  };
  mergeValue(source, []);
  return draft.commit();
}

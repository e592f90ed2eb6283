import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sealBundle } from '../../generator/bundle/seal.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';

export const createTimeOptions = (time: string) => ({ now: new Date(time) });

export const readJson = (file: string) => JSON.parse(readFileSync(file, 'utf8'));

export function editJson(file: string, edit) {
  const document = readJson(file);
  writeFileSync(file, JSON.stringify(edit(document) ?? document));
}

/** A profile for one model of its own, admitted under the same id. */
export function admitModel(builder, id: string, entry = {}, profile = {}) {
  const added = builder.addProfile({ id, models: [id], ...profile });
  builder.admit(added, { id, identities: [createIdentity(id)], ...entry });
  return added;
}

export function copyOf(directory: string): string {
  const copy = join(createTempDirectory(), 'bundle');
  cpSync(directory, copy, { recursive: true });
  return copy;
}

/** A correctly signed bundle that no compiler would make: one file is edited, and all is sealed again. */
export function resealWithEdit({ catalog, signing }, path: string, edit) {
  const directory = copyOf(catalog.directory);
  editJson(join(directory, path), edit);
  const digests = new Map(
    catalog.listPaths().map((name) => [name, computeSha256Hex(readFileSync(join(directory, name)))]),
  );
  const { shards, seal } = sealBundle(digests, signing);
  for (const [name, text] of [...shards, ['seal.json', seal]]) writeFileSync(join(directory, name), text);
  return openVerifiedCatalog(directory, signing.trust);
}

/** The code of what `action` throws, or 'none'. */
export function getThrownCode(action): string {
  try {
    action();
    return 'none';
  } catch (error) {
    return error.code ?? error;
  }
}

/** Summarizes a resolution as the refusal's code, the selected entry, or `unqualified`. */
export function summarizeResolution(resolution): string {
  return resolution.code ?? resolution.selection?.supportEntryId ?? resolution.outcome;
}

import { existsSync, realpathSync } from 'node:fs';
import { basename } from 'node:path';
import type { NativeConfig } from '../config-editor/config.ts';
import { parseConfig } from '../config-editor/config.ts';
import { removeValue, setValue } from '../config-editor/edit.ts';
import { getValue } from '../config-editor/edit-path.ts';
import { ModelfitError } from '../contract/errors.ts';
import isChoices from '../contract/generated/guards/agent-profile-choices.js';
import type { AgentProfileChoice, AgentProfileChoicesV1, ConfigEdit, EditPath } from '../contract/generated/types.ts';
import { readSourceBytes } from '../documents/read-document.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { replaceFile } from '../util/atomic-write.ts';
import { createHelperView, readAgentConfig } from './agent-config.ts';
import { readChoices } from './agent-profiles.ts';
import { replaceUnlessChanged } from './file-writer.ts';
import { runHelper, validateEdits } from './helpers.ts';
import { detectPackage } from './identify.ts';
import { getManifest } from './plan.ts';
import { describeKey } from './reconcile/key-paths.ts';
import type { SandboxOptions } from './sandbox.ts';
import { combineResults, selectRecordedPackages, withSandboxes } from './sandbox.ts';

export interface MigrateOptions extends SandboxOptions {
  readonly choicesFile: string;
}

export interface Migration {
  readonly movedKeys: readonly string[];
  readonly notes: readonly string[];
}

/** Moves an agent's legacy keys to `options.choicesFile`. That file is written first, so an interruption loses no value. */
export async function migrate(options: MigrateOptions): Promise<Migration> {
  const selectPackage = async (): Promise<string[]> => {
    const recorded = selectRecordedPackages(options);
    return recorded.length === 1 && recorded[0] ? recorded : [await detectPackage(options)];
  };
  const migrations = await withSandboxes(options, selectPackage, async (sandbox): Promise<Migration> => {
    sandbox.assertNotPending();
    const { catalog, packageId, home } = sandbox;
    const manifest = getManifest(catalog, packageId);
    const helper = manifest.helpers?.migrate;
    if (!helper) return { movedKeys: [], notes: [] };

    const config = await readAgentConfig(sandbox);
    const request = { operation: 'migrate', input: {}, ...createHelperView(config, 'user') } as const;
    const { edits, claims = [], output } = await runHelper({ catalog, packageId, helper, request });
    if (!isChoices(output))
      throw new ModelfitError('helper-failed', `${packageId}/${helper} returned no valid choices`);
    validateEdits(manifest, 'agent-profile', manifest.agentProfiles?.owns ?? {}, edits);
    const targets = config.files.map((file) => ({
      file,
      target: edits.filter((edit) => edit.file === file.name).reduce(applyConfigEdit, file.current),
    }));

    addChoices(catalog, options.choicesFile, output);
    for (const { file, target } of targets) if (target !== file.current) replaceUnlessChanged(home, file, target.text);
    return {
      movedKeys: edits.flatMap(({ path, value }) => (value === undefined ? [describeKey(path)] : [])),
      notes: claims,
    };
  });
  return combineResults(migrations);
}

function applyConfigEdit(config: NativeConfig, { path, value }: ConfigEdit): NativeConfig {
  return value === undefined ? removeValue(config, path) : setValue(config, path, value);
}

function addChoices(
  catalog: VerifiedCatalog,
  path: string,
  { agents: { defaults, list = [] } }: AgentProfileChoicesV1,
): void {
  const file = basename(path);
  const realPath = existsSync(path) ? realpathSync(path) : undefined;
  const existing = parseConfig({
    file,
    format: /\.json$/i.test(file) ? 'json' : 'yaml',
    text: realPath && readSourceBytes(realPath, path),
  });
  const choiceEdits = [
    ...getChoiceValues(['agents', 'defaults'], defaults),
    ...list.flatMap(({ id, ...choice }) => getChoiceValues(['agents', 'list', { where: 'id', equals: id }], choice)),
  ];
  for (const { path: keyPath, value } of choiceEdits) {
    if ([undefined, 'auto', value].includes(getValue(existing.data, keyPath))) continue;
    throw new ModelfitError(
      'migration-conflict',
      `${file} sets ${describeKey(keyPath)} to another value than the legacy keys do. Remove one of the two`,
    );
  }
  const { text } = choiceEdits.reduce((config, choice) => setValue(config, choice.path, choice.value), existing);
  if (text === undefined || text === existing.text) return;
  readChoices({ file, text: text.replace(/^\uFEFF|\r/g, '') }, catalog);
  replaceFile(realPath ?? path, text, { displayPath: file });
}

function getChoiceValues(
  scope: EditPath,
  { agentProfileId, settings = {} }: AgentProfileChoice = {},
): { path: EditPath; value: unknown }[] {
  if (agentProfileId === undefined) return [];
  return [
    { path: [...scope, 'agentProfileId'], value: agentProfileId },
    ...Object.entries(settings).map(([name, value]) => ({ path: [...scope, 'settings', name], value })),
  ];
}

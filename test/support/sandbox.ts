import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { readHomeFiles } from '../../generator/authoring/conformance-fixture.ts';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { removeValue, setValue } from '../../runtime/config-editor/edit.ts';
import { CatalogBuilder } from './catalog-builder.ts';
import { createTempDirectory } from './cli.ts';
import { createIdentity } from './documents.ts';

export const CONFIG = '.demo/config.json';
export const ALPHA = createIdentity('acme/alpha');
export const BETA = createIdentity('acme/beta');
export const PLAIN = createIdentity('acme/plain');

/** Two models with a profile each, and one that needs none. Only alpha's entry declares the safeguard. */
export function createDemoBuilder() {
  const builder = new CatalogBuilder(createTempDirectory());
  const addProfile = (id, settings) => builder.addProfile({ id, models: [`acme/${id}`], input: { settings } });
  const alpha = builder.admit(addProfile('alpha', { tokenField: 'max_tokens', tools: 'some' }), {
    id: 'alpha',
    safeguards: ['tools'],
  });
  builder.admit(addProfile('beta', { plugin: 'signatures', tools: 'some' }), { id: 'beta' });
  builder.admit(null, { id: 'plain', identities: [PLAIN] });
  return { builder, alpha };
}

/** The bundle as the builder's sources stand now, in its own directory. */
export async function buildTestCatalog(builder, options = {}) {
  return (
    await builder.build({
      outDir: join(createTempDirectory(), 'bundle'),
      signing: createEphemeralSigning(),
      ...options,
    })
  ).catalog;
}

export function createDemoHome(config?: object | string) {
  const text = typeof config === 'object' ? JSON.stringify(config, null, 2) : config;
  return createTempDirectory(text === undefined ? {} : { [CONFIG]: text });
}

export function readConfigData(home, path = CONFIG) {
  return parseConfig({ file: path, format: 'json5', text: readFileSync(join(home, path)) }).data;
}

/** What a user does in an editor. An undefined value removes the key. */
export function editConfig(home, path, value, config = CONFIG) {
  const file = join(home, config);
  const parsed = parseConfig({ file, format: 'json5', text: existsSync(file) ? readFileSync(file) : undefined });
  const { text } = value === undefined ? removeValue(parsed, path) : setValue(parsed, path, value);
  mkdirSync(dirname(file), { recursive: true });
  if (text !== undefined) writeFileSync(file, text);
}

export function readAgentFiles(home) {
  return Object.fromEntries(readHomeFiles(home));
}

export function copyDirectory(directory) {
  const copy = createTempDirectory();
  cpSync(directory, copy, { recursive: true });
  return copy;
}

export function matchError(code, message?: string | RegExp) {
  const text = typeof message === 'string' ? expect.stringContaining(message) : expect.stringMatching(message ?? /./);
  return { code, message: text };
}

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { identify } from '../../runtime/lifecycle/identify.ts';
import { apply, restart, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog } from '../support/runtimes.ts';
import { buildTestCatalog, matchError, readAgentFiles } from '../support/sandbox.ts';
import { MODEL, URL_A, URL_B } from './call-helper.ts';

const catalog = await buildTestCatalog(createRuntimesCatalog());
const CONFIG = '.hermes/config.yaml';
const URL_C = 'https://c.example/v1';
const SELECTION = { provider: 'custom:inference', default: MODEL };
const PROVIDER = { base_url: URL_A, api_key: 'key-a' };
const NAMED_CONFIG = { model: SELECTION, providers: { inference: PROVIDER } };
const INLINE_CONFIG = { model: { provider: 'custom', default: MODEL, ...PROVIDER } };

/** Returns lifecycle options for a new home that has `config` as its config.yaml, and `files`. */
function createOptions(config, files = {}) {
  const text = typeof config === 'string' ? config : stringify(config);
  return { catalog, home: createTempDirectory({ [CONFIG]: text, ...files }), environment: {} };
}

function applyRoute(options, { url = URL_B, providerKey = 'inference', apiKeyEnv } = {}) {
  const route = { inSandbox: { providerKey }, endpoint: { url } };
  const identity = createIdentity(MODEL, { packageId: 'hermes', runtimeVersion: '0.19.0', ...route });
  return apply({ ...options, identity, apiKeyEnv });
}

test.each([
  [
    'a custom_providers entry with key_env',
    { model: SELECTION, custom_providers: [{ name: 'Inference', base_url: URL_A, key_env: 'KEY_A' }] },
  ],
  [
    'a built-in provider',
    { model: { provider: 'opencode-go', default: 'coder', base_url: 'https://opencode.ai/zen/go/v1' } },
  ],
  [
    'a URL and a model from .env',
    { model: { provider: 'custom', default: `\${LAB_MODEL}`, base_url: `\${LAB_HOST}/v1` } },
  ],
])('identify and apply change no file for %s', async (_name, config) => {
  const options = createOptions(config, { '.hermes/.env': `LAB_HOST=https://a.example\nLAB_MODEL=${MODEL}\n` });
  const { identity } = await identify({
    ...options,
    runtimeVersion: '0.19.0',
    operatorProviderId: 'compatible-endpoint',
  });
  expect((await apply({ ...options, identity })).changedFiles).toEqual([]);
  expect((await status(options)).summary).toBe('converged');
});

test.each([
  ["the provider's headers", { providers: { inference: { ...PROVIDER, extra_headers: { 'x-key': 'key-a' } } } }],
  ["the model block's headers", { model: { ...SELECTION, default_headers: { 'x-key': 'key-a' } } }],
  ['subagents that inherit the main key', { delegation: { base_url: URL_A } }],
  [
    'an auxiliary model on another port of the new host',
    { auxiliary: { vision: { provider: 'custom', base_url: 'https://b.example:8443/v1' } } },
  ],
  [
    "a fallback with its own key and the provider's URL",
    { fallback_providers: [{ provider: 'inference', model: 'small', api_key: 'key-c' }] },
  ],
  [
    "a fallback with its own URL and the provider's key",
    { fallback_model: { provider: 'inference', model: 'small', base_url: URL_A } },
  ],
])('a switch to another origin with a new key is refused, given %s', async (_name, config) => {
  const options = createOptions({ ...NAMED_CONFIG, ...config });
  const filesBefore = readAgentFiles(options.home);
  await expect(applyRoute(options, { apiKeyEnv: 'KEY_B' })).rejects.toMatchObject(matchError('credential-exposure'));
  expect(readAgentFiles(options.home)).toEqual(filesBefore);
  expect((await applyRoute(options, { url: `${URL_A}/next` })).changedFiles).toEqual([CONFIG]);
});

test('a switch is accepted when the other models have their own URLs and keys', async () => {
  const options = createOptions({
    ...NAMED_CONFIG,
    delegation: { base_url: URL_C, api_key: 'key-c' },
    fallback_providers: [{ provider: 'openrouter', model: 'small' }],
    auxiliary: { transient_retries: 2, vision: { provider: 'auto', base_url: '', api_key: '' } },
  });
  expect((await applyRoute(options, { apiKeyEnv: 'KEY_B' })).changedFiles).toEqual([CONFIG]);
});

test.each([
  ['key_env', { providers: { inference: { base_url: URL_A, key_env: 'KEY_A' } } }, {}],
  ['a custom_providers key', { custom_providers: [{ name: 'inference', ...PROVIDER }] }, {}],
  [
    'a pooled key',
    { providers: { inference: { base_url: URL_A } } },
    {
      '.hermes/auth.json': JSON.stringify({
        credential_pool: { 'custom:inference': [{ source: 'manual', access_token: 'key-a' }] },
      }),
    },
  ],
  ['a variable that Hermes derives from the new host name', {}, { '.hermes/.env': 'B_API_KEY=key-c\n' }],
])('a switch to another origin without a new key is refused, given %s', async (_name, config, files) => {
  await expect(applyRoute(createOptions(config, files))).rejects.toMatchObject(matchError('credential-exposure'));
});

test('a switch is accepted beside the pool entry with which Hermes mirrors the old key', async () => {
  const auth = { credential_pool: { 'custom:inference': [{ source: 'config:inference', base_url: URL_A }] } };
  const options = createOptions(NAMED_CONFIG, { '.hermes/auth.json': JSON.stringify(auth) });
  expect((await applyRoute(options, { apiKeyEnv: 'KEY_B' })).changedFiles).toEqual([CONFIG]);
});

test('CUSTOM_BASE_URL in .env fails apply, and status and restart if it is added later', async () => {
  const route = { providerKey: 'custom', apiKeyEnv: 'KEY_B' };
  const dotenv = `CUSTOM_BASE_URL=${URL_A}\n`;
  await expect(applyRoute(createOptions(INLINE_CONFIG, { '.hermes/.env': dotenv }), route)).rejects.toMatchObject(
    matchError('helper-refused', 'CUSTOM_BASE_URL'),
  );

  const options = createOptions(INLINE_CONFIG);
  await applyRoute(options, route);
  writeFileSync(join(options.home, '.hermes/.env'), dotenv);
  expect((await status(options)).summary).toBe('drifted');
  await expect(restart(options)).rejects.toThrow('CUSTOM_BASE_URL');
});

test.each([
  ['delegation', (entry) => ({ delegation: entry })],
  ['an auxiliary model', (entry) => ({ auxiliary: { compression: entry } })],
  ['fallback_model', (entry) => ({ fallback_model: { provider: 'custom', model: 'small', ...entry } })],
  ['a speech model', (entry) => ({ tts: { openai: entry } })],
])("restore refuses to pair the home's key with the backup's URL for %s", async (_name, createConfig) => {
  const backup = createOptions(createConfig({ base_url: URL_A }));
  const options = createOptions(createConfig({ base_url: URL_C, api_key: 'key-c' }));
  await Promise.all([applyRoute(backup), applyRoute(options)]);
  await expect(restore({ ...options, from: backup.home })).rejects.toMatchObject(matchError('credential-exposure'));
});

test.each([
  ['active_profile', { '.hermes/active_profile': 'work\n' }, undefined, '.hermes/profiles/work'],
  ['the default profile', { '.hermes/active_profile': 'default\n' }, undefined, '.hermes'],
  ['HERMES_HOME', {}, 'data', 'data'],
  ['active_profile under HERMES_HOME', { 'data/active_profile': 'work' }, 'data', 'data/profiles/work'],
  [
    'a profile in HERMES_HOME, over active_profile',
    { '.hermes/active_profile': 'work' },
    '.hermes/profiles/lab',
    '.hermes/profiles/lab',
  ],
])('apply edits the directory that %s selects', async (_name, files, hermesHome, expectedDirectory) => {
  const options = createOptions('', { ...files, [`${expectedDirectory}/config.yaml`]: 'display: {}\n' });
  const environment = hermesHome ? { HOME: options.home, HERMES_HOME: join(options.home, hermesHome) } : {};
  expect((await applyRoute({ ...options, environment })).changedFiles).toEqual([`${expectedDirectory}/config.yaml`]);
});

test('status reports a change of the active profile, and unapply still edits the recorded file', async () => {
  const options = createOptions('display: {}\n', { '.hermes/profiles/work/config.yaml': '' });
  await applyRoute(options);
  writeFileSync(join(options.home, '.hermes/active_profile'), 'work\n');
  expect((await status(options)).summary).toBe('drifted');
  expect((await unapply(options)).changedFiles).toEqual([CONFIG]);
});

test.each([
  ['an empty file', ''],
  ['an empty model id', "model: ''\n"],
  ['a model id that looks like a number', 'model:\n  default: 4.10 # pinned\n'],
  ['a merge key', 'base: &base\n  provider: nvidia\n  default: old\nmodel:\n  <<: *base\n'],
])('unapply restores the bytes of %s', async (_name, text) => {
  const options = createOptions(text);
  expect((await applyRoute(options)).changedFiles).toEqual([CONFIG]);
  await unapply(options);
  expect(readFileSync(join(options.home, CONFIG), 'utf8')).toBe(text);
});

test('apply reports that gateway conversations can keep the previous model', async () => {
  const options = createOptions('model: old\n', { '.hermes/sessions/sessions.json': '{}' });
  expect((await applyRoute(options)).notices).toEqual([expect.stringContaining('/model')]);
  expect((await applyRoute(createOptions('model: old\n'))).notices).toEqual([]);
});

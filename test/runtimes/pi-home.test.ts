import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listAgents } from '../../runtime/lifecycle/discovery.ts';
import { identify } from '../../runtime/lifecycle/identify.ts';
import { apply, restart } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog } from '../support/runtimes.ts';
import { buildTestCatalog, matchError, readAgentFiles, readConfigData } from '../support/sandbox.ts';
import { MODEL, URL_A, URL_B } from './call-helper.ts';

const catalog = await buildTestCatalog(createRuntimesCatalog());
const SETTINGS = { defaultProvider: 'inference', defaultModel: MODEL };
const SONNET_SETTINGS = { defaultProvider: 'anthropic', defaultModel: 'claude-sonnet-4-6' };
const PROVIDER = { baseUrl: URL_A, api: 'openai-completions', apiKey: 'key-a', models: [{ id: MODEL }] };

/** Returns lifecycle options for a new home that has each of `documents` as a JSON file in `directory`. */
function createOptions(documents, { directory = '.pi/agent', environment = {} } = {}) {
  const files = Object.entries(documents).map(([name, data]) => [`${directory}/${name}.json`, JSON.stringify(data)]);
  const home = createTempDirectory(Object.fromEntries(files));
  return { catalog, home, environment: { HOME: home, ...environment } };
}

function applyRoute(options, { url = URL_B, model = MODEL, providerKey = 'inference', api, apiKeyEnv } = {}) {
  const route = { inSandbox: { providerKey }, endpoint: { url }, ...(api && { api }) };
  const identity = createIdentity(model, { packageId: 'pi', runtimeVersion: '1.12.0', ...route });
  return apply({ ...options, identity, apiKeyEnv });
}

test.each([
  ['a second model with its own URL', { models: [{ id: MODEL }, { id: 'other', baseUrl: URL_A }] }],
  ['an image model with its own URL', { models: [{ id: MODEL }, { id: 'other', type: 'image', baseUrl: URL_A }] }],
  ["the provider's headers", { headers: { 'x-key': 'key-a' } }],
  ["a variable in the provider's headers", { headers: { 'x-key': '$HEADER_KEY' } }],
  ["a model's headers", { models: [{ id: MODEL }, { id: 'other', headers: { 'x-key': 'key-a' } }] }],
  ["an override's headers", { modelOverrides: { [MODEL]: { headers: { 'x-key': 'key-a' } } } }],
])('a switch to another origin with a new key is refused, given %s', async (_name, provider) => {
  const options = createOptions({
    settings: SETTINGS,
    models: { providers: { inference: { ...PROVIDER, ...provider } } },
  });
  const filesBefore = readAgentFiles(options.home);
  await expect(applyRoute(options, { apiKeyEnv: 'KEY_B' })).rejects.toMatchObject(matchError('credential-exposure'));
  expect(readAgentFiles(options.home)).toEqual(filesBefore);
  expect((await applyRoute(options, { url: `${URL_A}/next` })).changedFiles).toEqual(['.pi/agent/models.json']);
});

test.each([
  ['a literal key', { models: { providers: { inference: PROVIDER } } }],
  [
    'a stored login',
    {
      models: { providers: { inference: { ...PROVIDER, apiKey: undefined } } },
      auth: { inference: { type: 'api_key', key: 'key-a' } },
    },
  ],
])('a switch to another origin without a new key is refused, given %s', async (_name, documents) => {
  await expect(applyRoute(createOptions(documents))).rejects.toMatchObject(matchError('credential-exposure'));
});

test.each([
  ['no models.json', {}],
  ['a key and no baseUrl', { models: { providers: { anthropic: { apiKey: 'key-a' } } } }],
  ['a stored login', { auth: { anthropic: { type: 'oauth', access: 'key-a' } } }],
])('identify and apply change no file for a built-in provider with %s', async (_name, documents) => {
  const options = createOptions({ settings: SONNET_SETTINGS, ...documents });
  const { identity } = await identify({
    ...options,
    runtimeVersion: '1.12.0',
    operatorProviderId: 'compatible-endpoint',
  });
  expect((await apply({ ...options, identity })).changedFiles).toEqual([]);
  expect((await status(options)).summary).toBe('converged');

  writeFileSync(
    join(options.home, '.pi/agent/settings.json'),
    JSON.stringify({ ...SONNET_SETTINGS, defaultModel: 'claude-opus-4-7' }),
  );
  expect((await status(options)).summary).toBe('drifted');
});

test("a built-in provider's key variable that went to a proxy does not go to the vendor unless it is named", async () => {
  const options = createOptions({
    settings: SONNET_SETTINGS,
    models: { providers: { anthropic: { baseUrl: URL_A } } },
  });
  const route = {
    providerKey: 'anthropic',
    model: 'claude-sonnet-4-6',
    api: 'anthropic-messages',
    url: 'https://api.anthropic.com',
  };
  await expect(applyRoute(options, route)).rejects.toMatchObject(matchError('credential-exposure'));
  await applyRoute(options, { ...route, apiKeyEnv: 'ANTHROPIC_API_KEY' });
  expect(readConfigData(options.home, '.pi/agent/models.json').providers.anthropic.baseUrl).toBe(route.url);
});

test('apply edits the directory in PI_CODING_AGENT_DIR, and status reports a move', async () => {
  const options = createOptions(
    { settings: {} },
    { directory: 'work/pi', environment: { PI_CODING_AGENT_DIR: '~/work/pi' } },
  );
  await applyRoute(options);
  expect(Object.keys(readAgentFiles(options.home)).toSorted()).toEqual([
    'work/pi/models.json',
    'work/pi/settings.json',
  ]);
  expect((await status(options)).summary).toBe('converged');
  expect(
    (await status({ ...options, environment: { HOME: options.home, PI_CODING_AGENT_DIR: '~/other' } })).summary,
  ).toBe('drifted');
});

test.each([
  ['settings.json', '{\n  // dark\n  "theme": "dark"\n}\n'],
  ['models.json', '{\n  /* none */ "providers": {}\n}\n'],
])('a comment that makes Pi ignore %s is refused with its line', async (name, text) => {
  const home = createTempDirectory({ [`.pi/agent/${name}`]: text });
  await expect(applyRoute({ catalog, home, environment: {} })).rejects.toThrow(`${name}:2`);
});

test('a key command is reported as a command, and its text is not returned as the key', async () => {
  const options = createOptions({
    settings: SETTINGS,
    models: { providers: { inference: { ...PROVIDER, apiKey: '!pass show lab' } } },
  });
  const [{ routes }] = await listAgents({ ...options, runtimeVersion: '1.12.0', includeKeys: true });
  expect(routes.map(({ credential, apiKey }) => ({ credential, apiKey }))).toEqual([
    { credential: { kind: 'command' } },
  ]);
});

test('a login that is stored after apply, and displaces the named key, fails status and restart', async () => {
  const options = createOptions({});
  await applyRoute(options, { apiKeyEnv: 'KEY_B' });
  writeFileSync(
    join(options.home, '.pi/agent/auth.json'),
    JSON.stringify({ inference: { type: 'api_key', key: 'key-c' } }),
  );
  expect((await status(options)).summary).toBe('drifted');
  await expect(restart(options)).rejects.toThrow('auth.json');
});

test.each([
  ['.pi/agent/sessions', {}],
  ['chats', { sessionDir: '~/chats' }],
])('apply reports that the conversations in %s keep the previous model', async (directory, settings) => {
  const home = createTempDirectory({
    '.pi/agent/settings.json': JSON.stringify({ ...SONNET_SETTINGS, ...settings }),
    [`${directory}/project/first.jsonl`]: '{}\n',
  });
  const options = { catalog, home, environment: {} };
  expect((await applyRoute(options)).notices).toEqual([expect.stringContaining('anthropic/claude-sonnet-4-6')]);
  expect((await applyRoute(options)).notices).toEqual([]);
});

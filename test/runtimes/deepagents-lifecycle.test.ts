import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { apply, identify, restart, restore, status, unapply } from '../../runtime/lifecycle/index.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog, installFakeAgent, RUNTIMES, writeDistribution } from '../support/runtimes.ts';
import { buildTestCatalog, readAgentFiles } from '../support/sandbox.ts';
import { URL_A, URL_B } from './call-helper.ts';

const packageId = 'langchain-deepagents-code';
const CONFIG = '.deepagents/config.toml';
const PLUGIN_SOURCES = getInstalledPath(`agents/${packageId}/optimizations/artifacts/harness-plugin/site`);
const [nemotronIdentity, plainIdentity] = RUNTIMES.find((row) => row.packageId === packageId).identities;
const { runtimeVersion } = plainIdentity.agentRuntime;
const catalog = await buildTestCatalog(createRuntimesCatalog());

const createOptions = (files, environment = {}) => ({ catalog, home: createTempDirectory(files), environment });
const identifyDraft = (options) => identify({ ...options, runtimeVersion, operatorProviderId: 'compatible-endpoint' });
const createProvider = (lines, classPath = 'langchain_openai:ChatOpenAI') =>
  `[models]\ndefault = "inference:acme/plain"\n\n[models.providers.inference]\nclass_path = "${classPath}"\n${lines}\n`;
const createRoute = (url, { providerKey = 'inference', api = 'openai-completions' } = {}) =>
  createIdentity('acme/plain', {
    packageId,
    runtimeVersion,
    operatorProviderId: 'compatible-endpoint',
    api,
    inSandbox: { providerKey },
    endpoint: { url },
  });

function replaceInConfig({ home }, from, to) {
  const file = join(home, CONFIG);
  writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));
}

describe('identify and apply', () => {
  test.each([
    [
      'a built-in provider with a literal key and no URL',
      '[models]\ndefault = "openai:gpt-5.4"\nproviders.openai.params.api_key = "hunter2"\n',
      'https://api.openai.com/v1',
    ],
    [
      'a built-in provider with a key variable and no URL',
      '[models]\ndefault = "anthropic:claude-sonnet-4-6"\nproviders.anthropic.api_key_env = "TEAM_KEY"\n',
      'https://api.anthropic.com',
    ],
    ['a URL variable from the global .env', createProvider('base_url_env = "ACME_SERVER"'), URL_A],
  ])('change no byte of %s', async (_name, config, expectedUrl) => {
    const files = { [CONFIG]: config, '.deepagents/.env': `ACME_SERVER=${URL_A}\n` };
    const options = createOptions(files);
    const { identity } = await identifyDraft(options);
    expect(identity.inference.endpoint.url).toBe(expectedUrl);
    await apply({ ...options, identity });
    expect(readAgentFiles(options.home)).toEqual(files);
    expect((await status(options)).summary).toBe('converged');
  });

  test('edit the directory that DEEPAGENTS_HOME names', async () => {
    const options = createOptions({});
    const applyWith = (DEEPAGENTS_HOME) =>
      apply({ ...options, environment: { HOME: options.home, DEEPAGENTS_HOME }, identity: createRoute(URL_A) });
    await expect(applyWith('relative')).rejects.toThrow('expected DEEPAGENTS_HOME to be an absolute path');
    await applyWith('~/work');
    expect(Object.keys(readAgentFiles(options.home))).toEqual(['work/config.toml']);
  });

  test('report Bedrock as an unsupported API, and change nothing', async () => {
    const files = { [CONFIG]: '[models]\ndefault = "bedrock_converse:acme.model-v2:0"\n' };
    const options = createOptions(files);
    const { unknown } = await identifyDraft(options);
    expect(unknown).toContainEqual({ field: 'inference.api', hint: expect.stringContaining('unsupported API') });
    const identity = createRoute(URL_A, { providerKey: 'bedrock_converse' });
    await expect(apply({ ...options, identity })).rejects.toThrow('unsupported API');
    expect(readAgentFiles(options.home)).toEqual(files);
  });

  test('refuse a config with a byte order mark, which the agent ignores', async () => {
    const options = createOptions({ [CONFIG]: `\uFEFF${createProvider(`base_url = "${URL_A}"`)}` });
    await expect(apply({ ...options, identity: createRoute(URL_A) })).rejects.toThrow(/byte order mark|BOM/);
  });
});

describe('a switch', () => {
  test.each([
    { credential: 'OPENAI_API_KEY', config: '', route: { providerKey: 'openai' } },
    { credential: 'OLD_KEY', config: createProvider(`base_url = "${URL_A}"\napi_key_env = "OLD_KEY"`) },
    {
      credential: 'DEEPAGENTS_CODE_NEW_KEY',
      config: createProvider(`base_url = "${URL_A}"\napi_key_env = "NEW_KEY"`),
      environment: { DEEPAGENTS_CODE_NEW_KEY: 'hunter2' },
      apiKeyEnv: 'NEW_KEY',
    },
    {
      credential: 'ANTHROPIC_CUSTOM_HEADERS',
      config: '',
      route: { api: 'anthropic-messages' },
      environment: { ANTHROPIC_CUSTOM_HEADERS: 'X-Proxy-Token: hunter2' },
      apiKeyEnv: 'NEW_KEY',
    },
    {
      // The route's model already has the URL, so the new key would also go to the other model's URL.
      credential: 'NEW_KEY',
      config: createProvider(`params.base_url = "${URL_B}"\nparams.other.base_url = "${URL_A}"`),
      apiKeyEnv: 'NEW_KEY',
    },
  ])('is refused if $credential would reach another origin', async (row) => {
    const { credential, config, route, environment, apiKeyEnv } = row;
    const options = createOptions({ [CONFIG]: config }, environment);
    await expect(apply({ ...options, identity: createRoute(URL_B, route), apiKeyEnv })).rejects.toMatchObject({
      code: 'credential-exposure',
      message: expect.stringContaining(credential),
    });
  });

  test('is not undone so that the old key variable gets a URL that the user has set since', async () => {
    const options = createOptions({ [CONFIG]: createProvider(`base_url = "${URL_A}"\napi_key_env = "OLD_KEY"`) });
    await apply({ ...options, identity: createRoute(URL_B), apiKeyEnv: 'NEW_KEY' });
    replaceInConfig(options, URL_B, 'https://c.example/v1');
    await unapply(options);
    expect(readAgentFiles(options.home)[CONFIG]).not.toContain('OLD_KEY');
  });

  test('says that saved conversations keep their model, if there are any and the model changes', async () => {
    const getNotices = async (files, identity) =>
      (await apply({ ...createOptions({ [CONFIG]: createProvider(''), ...files }), identity })).notices ?? [];
    const threads = { '.deepagents/.state/sessions.db': 'SQLite format 3' };
    expect(await getNotices(threads, nemotronIdentity)).toEqual([expect.stringContaining('saved conversations')]);
    expect(await getNotices(threads, plainIdentity)).toEqual([]);
    expect(await getNotices({}, nemotronIdentity)).toEqual([]);
  });
});

test("restore refuses to pair another provider's key with the backup's URL", async () => {
  const createConfig = (lines) => ({ [CONFIG]: `[models.providers.other.params.reviewer]\n${lines}\n` });
  const options = createOptions(createConfig(`base_url = "${URL_B}"\napi_key = "hunter2"`));
  await apply({ ...options, identity: plainIdentity });
  const from = createTempDirectory(createConfig(`base_url = "${URL_A}"`));
  await expect(restore({ ...options, from })).rejects.toMatchObject({ code: 'credential-exposure' });
});

test('restore copies the source text of numbers and dates', async () => {
  const lines = 'seed = 1234567890123456789\ntemperature = 1.0\nreviewed = 2026-05-27T07:32:00Z\n';
  const options = createOptions({});
  await apply({ ...options, identity: plainIdentity });
  await restore({ ...options, from: createTempDirectory({ [CONFIG]: `[models.providers.other.params]\n${lines}` }) });
  for (const line of lines.split('\n')) expect(readAgentFiles(options.home)[CONFIG]).toContain(line);
});

test('a URL variable that changes after apply is drift', async () => {
  const options = createOptions({ [CONFIG]: createProvider('base_url_env = "ACME_SERVER"') }, { ACME_SERVER: URL_A });
  await apply({ ...options, identity: createRoute(URL_A) });
  const environment = { ACME_SERVER: URL_A, DEEPAGENTS_CODE_ACME_SERVER: URL_B };
  expect((await status({ ...options, environment })).summary).toBe('drifted');
});

describe('with a profile that needs the plugin', () => {
  const removePath = (path) => rmSync(path, { recursive: true });

  test.each([
    ['the plugin is deleted', 'modelfit_deepagents', removePath],
    ['its entry point is deleted', 'modelfit_deepagents-1.0.0.dist-info/entry_points.txt', removePath],
    ['one of its modules is changed', 'modelfit_deepagents/guard.py', (path) => appendFileSync(path, '# edited\n')],
    [
      'the deepagents library has another version',
      'deepagents-0.7.5.dist-info',
      (path) => {
        removePath(path);
        writeDistribution(join(path, '..'), 'deepagents', '0.7.8');
      },
    ],
  ])('status and restart report drift when %s', async (_name, path, damage) => {
    const { environment, libraryDirectory } = installFakeAgent(packageId, runtimeVersion);
    appendFileSync(
      join(libraryDirectory, `deepagents_code-${runtimeVersion}.dist-info/METADATA`),
      'Requires-Dist: deepagents==0.7.5\n',
    );
    writeDistribution(libraryDirectory, 'deepagents', '0.7.5');
    // The user's own class_path is no conflict with the profile's.
    const options = createOptions({ [CONFIG]: createProvider('') }, environment);
    await apply({ ...options, identity: nemotronIdentity });
    cpSync(PLUGIN_SOURCES, libraryDirectory, { recursive: true });
    expect((await status(options)).summary).toBe('converged');

    damage(join(libraryDirectory, path));
    expect((await status(options)).summary).toBe('drifted');
    await expect(restart(options)).rejects.toMatchObject({ code: 'not-converged' });
  });
});

/** The four invariants that hold for every first-party package, checked through the lifecycle on real files. */
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, identify, restart, restore, status, unapply } from '../../runtime/lifecycle/index.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog, installFakeAgent, RUNTIMES } from '../support/runtimes.ts';
import { buildTestCatalog, readAgentFiles } from '../support/sandbox.ts';
import { URL_A, URL_B } from './call-helper.ts';

const MODEL = 'acme/plain';
const KEY_A = 'key-of-server-a';
const KEY_B = 'key-of-server-b';
const HEADERS = { 'X-Api-Token': 'token-of-server-a' };

const toVariableName = (key) => key.toUpperCase().replaceAll('-', '_');
const formatJson = (value) => `${JSON.stringify(value, null, 2)}\n`;

/**
 * `createFiles` returns a config, by path under `directory`, whose default model is `MODEL` at `url` under the provider
 * `inference`. Its `extra` adds to that config. Each of `otherCredentials` is such an `extra`, with a credential that
 * `--api-key-env` does not replace; a switch is then refused, unless the package `removesOtherCredentials`.
 * `relocate` returns the variables that move `directory` to its argument.
 */
const PACKAGES = {
  openclaw: {
    directory: '.openclaw',
    relocate: (directory) => ({ OPENCLAW_STATE_DIR: directory }),
    createFiles: (url, key, { provider, model } = {}) => ({
      'openclaw.json': formatJson({
        agents: { defaults: { model: { primary: `inference/${MODEL}` } } },
        models: {
          providers: {
            inference: {
              baseUrl: url,
              api: 'openai-completions',
              apiKey: key,
              models: [{ id: MODEL, name: 'Plain' }, ...(model ? [{ id: 'other', name: 'Other', ...model }] : [])],
              ...provider,
            },
          },
        },
      }),
    }),
    removesOtherCredentials: true,
    otherCredentials: {
      "the provider's headers": { provider: { headers: HEADERS } },
      "a model's headers": { model: { headers: HEADERS } },
    },
  },
  pi: {
    directory: '.pi/agent',
    relocate: (directory) => ({ PI_CODING_AGENT_DIR: directory }),
    createFiles: (url, key, { provider, model, files } = {}) => ({
      'settings.json': formatJson({ defaultProvider: 'inference', defaultModel: MODEL }),
      'models.json': formatJson({
        providers: {
          inference: {
            baseUrl: url,
            api: 'openai-completions',
            apiKey: key,
            models: [{ id: MODEL }, ...(model ? [{ id: 'other', ...model }] : [])],
            ...provider,
          },
        },
      }),
      ...files,
    }),
    otherCredentials: {
      'a stored key': { files: { 'auth.json': formatJson({ inference: { type: 'api_key', key: 'stored-key' } }) } },
      "the provider's headers": { provider: { headers: HEADERS } },
      "a model's headers": { model: { headers: HEADERS } },
      "an override's headers": { provider: { modelOverrides: { [MODEL]: { headers: HEADERS } } } },
    },
  },
  'langchain-deepagents-code': {
    directory: '.deepagents',
    createFiles: (url, key, { params = '', files } = {}) => ({
      'config.toml': `[models]
default = "inference:${MODEL}"

[models.providers.inference]
class_path = 'langchain_openai:ChatOpenAI'
base_url = "${url}" # staging

[models.providers.inference.params]
api_key = "${key}"
${params}`,
      ...files,
    }),
    otherCredentials: {
      'a stored key': {
        files: {
          '.state/auth.json': formatJson({
            version: 1,
            credentials: { inference: { type: 'api_key', key: 'stored-key' } },
          }),
        },
      },
      "a model's key": { params: 'other.api_key = "key-of-the-other-model"\n' },
      "a model's headers": { params: 'other.default_headers.X-Api-Token = "token-of-server-a"\n' },
    },
  },
  hermes: {
    directory: '.hermes',
    relocate: (directory) => ({ HERMES_HOME: directory }),
    createFiles: (url, key, { model = '', provider = '', files } = {}) => ({
      'config.yaml': `model:
  provider: inference
  default: ${MODEL}
${model}providers:
  inference:
    base_url: ${url} # staging
    api_key: ${key}
${provider}`,
      ...files,
    }),
    otherCredentials: {
      'a pool of keys': {
        files: {
          'auth.json': formatJson({
            credential_pool: { 'custom:inference': [{ source: 'manual', access_token: 'stored-key' }] },
          }),
        },
      },
      "the provider's headers": { provider: `    extra_headers: ${JSON.stringify(HEADERS)}\n` },
      "the model block's headers": { model: `  default_headers: ${JSON.stringify(HEADERS)}\n` },
    },
  },
  'deepseek-harness': {
    directory: '.dsh',
    relocate: (directory) => ({ DSH_HOME: directory }),
    createFiles: (url, key, { provider = '' } = {}) => ({
      'settings.yaml': `agent-default-model: { provider: inference, model: ${MODEL} }
llm-pi-ai:
  providers:
    inference:
      api: openai-completions
      baseURL: ${url} # staging
      apiKeyEnv: ${toVariableName(key)}
      models:
        - id: ${MODEL}
${provider}`,
      '.credentials.yaml': `${toVariableName(key)}: ${key}\n`,
    }),
    otherCredentials: { "the provider's headers": { provider: `      headers: ${JSON.stringify(HEADERS)}\n` } },
  },
  opencode: {
    directory: '.config/opencode',
    relocate: (directory) => ({ OPENCODE_CONFIG_DIR: directory }),
    createFiles: (url, key, { options, model, files } = {}) => ({
      'opencode.json': formatJson({
        model: `inference/${MODEL}`,
        provider: {
          inference: { options: { baseURL: url, apiKey: key, ...options }, models: { [MODEL]: { ...model } } },
        },
      }),
      ...files,
    }),
    otherCredentials: {
      "the provider's headers": { options: { headers: HEADERS } },
      "a model's headers": { model: { headers: HEADERS } },
      'headers in another config file': {
        files: { 'config.json': formatJson({ provider: { inference: { options: { headers: HEADERS } } } }) },
      },
    },
  },
};

const catalog = await buildTestCatalog(createRuntimesCatalog());

describe.each(RUNTIMES)('$packageId', ({ packageId, identities }) => {
  const { directory, relocate, createFiles, otherCredentials, removesOtherCredentials } = PACKAGES[packageId];
  const { runtimeVersion } = identities[0].agentRuntime;

  const createHome = (files = createFiles(URL_A, KEY_A), parent = directory) =>
    createTempDirectory(Object.fromEntries(Object.entries(files).map(([path, text]) => [join(parent, path), text])));
  const listConfigFiles = (home) => Object.keys(createFiles(URL_A, KEY_A)).map((path) => join(home, directory, path));
  const readConfigFiles = (home) => listConfigFiles(home).map((file) => readFileSync(file, 'utf8'));
  const createOptions = (home, environment = {}) => ({ catalog, home, environment: { HOME: home, ...environment } });
  const createRoute = (url) =>
    createIdentity(MODEL, {
      packageId,
      runtimeVersion,
      operatorProviderId: 'compatible-endpoint',
      inSandbox: { providerKey: 'inference' },
      endpoint: { url },
    });
  const identifyRoute = async (options) =>
    (await identify({ ...options, packageId, runtimeVersion, operatorProviderId: 'compatible-endpoint' })).identity;
  const switchToServerB = (options) => apply({ ...options, identity: createRoute(URL_B), apiKeyEnv: 'NEW_KEY' });

  describe('modelfit reads and edits the files that the agent reads', () => {
    async function expectEditsIn(options, actualDirectory) {
      expect((await identifyRoute(options)).inference.endpoint.url).toBe(URL_A);
      await switchToServerB(options);
      expect(Object.values(readAgentFiles(actualDirectory)).join()).toContain(URL_B);
      expect((await identifyRoute(options)).inference.endpoint.url).toBe(URL_B);
    }

    test('through a symlink to a directory outside the home', async () => {
      const [home, actualDirectory] = [createTempDirectory(), createHome(undefined, '.')];
      mkdirSync(dirname(join(home, directory)), { recursive: true });
      symlinkSync(actualDirectory, join(home, directory));
      await expectEditsIn(createOptions(home), actualDirectory);
    });

    if (relocate) {
      test('in a directory that a variable names', async () => {
        const [home, actualDirectory] = [
          createHome(createFiles('https://ignored.example/v1', KEY_B)),
          createHome(undefined, '.'),
        ];
        const ignoredFiles = readAgentFiles(home);
        await expectEditsIn(createOptions(home, relocate(actualDirectory)), actualDirectory);
        expect(readAgentFiles(home)).toEqual(ignoredFiles);
      });
    }
  });

  describe('a credential reaches only its own origin', () => {
    test('a switch without a new key is refused', async () => {
      const home = createHome();
      const originalFiles = readAgentFiles(home);
      const result = apply({ ...createOptions(home), identity: createRoute(URL_B) });
      await expect(result).rejects.toMatchObject({ code: 'credential-exposure' });
      expect(readAgentFiles(home)).toEqual(originalFiles);
    });

    test.each(Object.entries(otherCredentials))('%s: not sent to a new host', async (_name, extra) => {
      const options = createOptions(createHome(createFiles(URL_A, KEY_A, extra)));
      if (removesOtherCredentials) {
        await switchToServerB(options);
        expect(readConfigFiles(options.home).join()).not.toContain('of-server-a');
      } else {
        const code = expect.stringMatching(/^(credential-exposure|helper-refused)$/);
        await expect(switchToServerB(options)).rejects.toMatchObject({ code });
      }
    });

    test.each(Object.entries(otherCredentials))(
      '%s: no obstacle to a new path on the same host',
      async (_name, extra) => {
        const options = createOptions(createHome(createFiles(URL_A, KEY_A, extra)));
        await apply({ ...options, identity: createRoute(`${URL_A}/other-path`) });
        expect((await identifyRoute(options)).inference.endpoint.url).toBe(`${URL_A}/other-path`);
      },
    );

    test("restore does not pair the backup's key with the home's URL", async () => {
      const options = createOptions(createHome(createFiles(URL_B, KEY_B)));
      await apply({ ...options, identity: createRoute(URL_B) });
      const originalFiles = readAgentFiles(options.home);
      await expect(restore({ ...options, from: createHome() })).rejects.toMatchObject({ code: 'credential-exposure' });
      expect(readAgentFiles(options.home)).toEqual(originalFiles);
    });
  });

  describe("the user's values are preserved", () => {
    test('applying the identified route changes no byte', async () => {
      const options = createOptions(createHome());
      const originalFiles = readAgentFiles(options.home);
      await apply({ ...options, identity: await identifyRoute(options) });
      expect(readAgentFiles(options.home)).toEqual(originalFiles);
    });

    test('unapply restores every byte after a switch', async () => {
      const options = createOptions(createHome());
      const originalFiles = readAgentFiles(options.home);
      await switchToServerB(options);
      expect(readAgentFiles(options.home)).not.toEqual(originalFiles);
      await unapply(options);
      expect(readAgentFiles(options.home)).toEqual(originalFiles);
    });
  });

  describe('converged means that the next request follows the plan', () => {
    test('an edit of a URL that apply did not need to write is drift', async () => {
      const options = createOptions(createHome());
      await apply({ ...options, identity: createRoute(URL_A) });
      expect((await status(options)).summary).toBe('converged');
      for (const file of listConfigFiles(options.home)) {
        writeFileSync(file, readFileSync(file, 'utf8').replace(URL_A, URL_B));
      }
      expect((await status(options)).summary).toBe('drifted');
      await expect(restart(options)).rejects.toMatchObject({ code: 'not-converged' });
    });

    test('another installed version of the agent is drift', async () => {
      const home = createHome();
      const createOptionsFor = (version) => createOptions(home, installFakeAgent(packageId, version).environment);
      await apply({ ...createOptionsFor(runtimeVersion), identity: createRoute(URL_A) });
      expect((await status(createOptionsFor(runtimeVersion))).summary).toBe('converged');
      expect((await status(createOptionsFor('0.0.1'))).summary).toBe('drifted');
    });
  });
});

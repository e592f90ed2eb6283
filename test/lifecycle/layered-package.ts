import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

export const VENDOR_URL = 'https://vendor.example/v1';
export const PLUGIN_ROUTE = createIdentity('acme/alpha');

/**
 * The config is in $DEMO_DIR or .demo, or in the profile that the file `active` names there. It may include one file.
 * The provider "vendor" is built in. A provider without a key is sent $VENDOR_KEY, and $DEMO_URL overrides every URL.
 */
const LOCATE_HELPER = `export default ({ environment, documents }) => {
  const root = environment.DEMO_DIR ?? '.demo';
  const directory = documents.active ? root + '/profiles/' + documents.active.trim() : root;
  const files = {
    active: { paths: [root + '/active'] },
    dotenv: { paths: [directory + '/.env'] },
    config: { paths: [documents.dotenv?.DEMO_CONFIG ?? directory + '/config.json', directory + '/legacy.json'] },
  };
  const include = documents.config?.providers?.$include;
  if (include) files.included = { paths: [include], format: 'json', includedAt: { file: 'config', path: ['providers'] } };
  return { protocol: 1, edits: [], output: { files } };
};`;

const CONFIG_MODULE = `export const getUrl = (documents, environment, name) =>
  (documents.config?.providers?.[name]?.url ?? (name === 'vendor' ? '${VENDOR_URL}' : undefined))
    ?.replace(/\\$\\{(\\w+)\\}/, (_, variable) => environment[variable] ?? documents.dotenv?.[variable]);`;

const CREDENTIALS_HELPER = `import { getUrl } from './config.ts';
export default ({ documents, environment }) => {
  const { providers = {}, delegation } = documents.config ?? {};
  const bind = (key, path, url) => ({
    credential: key?.startsWith('$') ? { variable: key.slice(1) } : key ? { file: 'config', path } : { variable: 'VENDOR_KEY' },
    url,
    builtIn: !key && url === '${VENDOR_URL}',
  });
  const bindings = Object.entries(providers).flatMap(([name, { key, models = [] }]) =>
    [getUrl(documents, environment, name), ...models.map(({ url }) => url)]
      .filter(Boolean)
      .map((url) => bind(key, ['providers', name, 'key'], url)),
  );
  if (delegation?.key) bindings.push(bind(delegation.key, ['delegation', 'key'], delegation.url));
  return { protocol: 1, edits: [], output: { bindings } };
};`;

const ROUTE_HELPER = `import { getUrl } from './config.ts';
export default ({ operation, identity, input, documents, environment }) => {
  const config = documents.config ?? {};
  if (operation === 'identify') {
    const { provider: providerKey, model: modelId } = config;
    const unsupportedApi = providerKey === 'cloud' ? 'cloud signs its requests' : undefined;
    const baseUrl = getUrl(documents, environment, providerKey);
    const hints = { baseUrl: 'set the variable' };
    return { protocol: 1, edits: [], output: { providerKey, modelId, baseUrl, api: 'openai-completions', unsupportedApi, hints } };
  }
  if (documents.dotenv?.DEMO_URL ?? environment.DEMO_URL) return { protocol: 1, edits: [], refusal: 'DEMO_URL overrides the route' };
  const { model, inSandbox: { providerKey }, endpoint } = identity.inference;
  const edits = [];
  const setValue = (path, value, actual) => actual === value || edits.push({ file: 'config', path, value });
  setValue(['provider'], providerKey, config.provider);
  setValue(['model'], model.id, config.model);
  setValue(['providers', providerKey, 'url'], endpoint.url, config.explicitUrls ? undefined : getUrl(documents, environment, providerKey));
  if (input.apiKeyEnv) setValue(['providers', providerKey, 'key'], '$' + input.apiKeyEnv);
  const previousModel = input.applied?.modelId ?? config.model;
  const notices = documents.sessions && previousModel !== model.id ? ['saved sessions use ' + previousModel] : [];
  return { protocol: 1, edits, notices, claims: config.echo ? [JSON.stringify({ documents, environment })] : [] };
};`;

const SETTINGS_HELPER = `export default ({ documents, artifacts }) =>
  documents.config?.pluginsDisabled
    ? { protocol: 1, edits: [], refusal: 'plugins are disabled' }
    : { protocol: 1, edits: [{ file: 'config', path: ['settings', 'plugin'], value: artifacts.plugin.directory }] };`;

/** Returns a builder with a demo package that declares inputs, an environment, a plugin and the optional helpers. */
export function createLayeredBuilder() {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  const { spec } = builder.addPackage('demo', {
    'helper/config.ts': CONFIG_MODULE,
    'helper/locate.ts': LOCATE_HELPER,
    'helper/credentials.ts': CREDENTIALS_HELPER,
    'helper/route.ts': ROUTE_HELPER,
    'helper/settings.ts': SETTINGS_HELPER,
    'optimizations/artifacts/plugin/site/plugin.txt': 'sealed\n',
  });
  spec.helpers = { locate: 'helper/locate.ts', credentials: 'helper/credentials.ts' };
  spec.inputs = {
    active: { path: '.demo/active', format: 'text' },
    dotenv: { path: '.demo/.env', format: 'dotenv' },
    sessions: { path: '.demo/sessions', format: 'presence' },
  };
  spec.environment = {
    location: ['DEMO_DIR', 'DEMO_CONFIG'],
    visible: ['DEMO_MODE', '*_URL'],
    referencedBy: { config: ['providers'] },
    definedIn: { config: ['env'] },
  };
  Object.assign(spec.route, {
    owns: { config: ['provider', 'model', 'providers'] },
    endpoint: { config: ['providers.*.url'] },
    credentials: { config: ['providers.*.key', 'providers.*.key_env', 'delegation.key', 'env'] },
  });
  spec.contracts[0].artifacts = ['plugin'];
  spec.contracts[0].observers.push(
    { kind: 'installed-artifact', artifact: 'plugin', directory: 'site' },
    { kind: 'installed-dependency', name: 'demo-library', version: '3.0.0' },
  );
  builder.admit(builder.addProfile({ id: 'alpha', models: ['acme/alpha'], input: { settings: {} } }), { id: 'alpha' });
  return builder;
}

export function buildLayeredCatalog(options = {}) {
  return buildTestCatalog(createLayeredBuilder(), options);
}

/** Returns the identity of a route that needs no profile. */
export function createRoute(providerKey, url, modelId = 'plain') {
  return createIdentity(modelId, { operatorProviderId: 'other', inSandbox: { providerKey }, endpoint: { url } });
}

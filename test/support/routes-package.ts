import { CatalogBuilder } from './catalog-builder.ts';
import { createTempDirectory } from './cli.ts';
import { createIdentity, FIXED_ENDPOINT } from './documents.ts';

/** The two agents. Each has its config in `.ID/config.json`. */
export const PACKAGE_IDS = ['demo', 'second'];

/** The profile of each model. `tools` is one key for the whole agent, and a safeguard. `mode` is one key too. */
export const PROFILE_SETTINGS = {
  alpha: { tokenField: 'max_tokens', tools: 'some' },
  beta: { plugin: 'signatures', tools: 'none' },
  gamma: { strict: true, mode: 'fast' },
  delta: { mode: 'slow', limit: 100 },
};

/** The config has `default`, `fallbacks` and `agents`, which refer to models as PROVIDER/MODEL, and `providers`. */
const ROUTE_HELPER = `export default ({ operation, identity, input, documents: { config = {} } }) => {
  if (operation === 'identify') {
    const references = [
      [config.default, 'default'],
      ...(config.fallbacks ?? []).map((name) => [name, 'fallback']),
      ...Object.entries(config.agents ?? {}).map(([id, name]) => [name, 'agent:' + id]),
      ...(config.available ?? []).map((name) => [name, 'available']),
    ].filter(([name]) => name);
    const routes = [...Map.groupBy(references, ([name]) => name)].map(([name, uses]) => {
      const [providerKey, modelId] = name.split('/');
      const { url: baseUrl, unsupportedApi, key } = config.providers?.[providerKey] ?? {};
      const credential = key?.startsWith('!') ? { kind: 'command' } : key ? { kind: 'file', file: 'config', path: ['providers', providerKey, 'key'] } : { kind: 'variable', name: 'DEMO_KEY' };
      return { roles: uses.map(([, role]) => role), providerKey, modelId, api: 'openai-completions', baseUrl, unsupportedApi, credential, modelSettings: config.settings?.[modelId] };
    });
    return { protocol: 1, edits: [], output: { routes, runtimeVersion: '1.0.0' } };
  }
  const { inSandbox: { providerKey, baseUrl }, model, endpoint } = identity.inference;
  const name = providerKey + '/' + model.id;
  const edits = [];
  const setValue = (path, value, actual) => actual === value || edits.push({ file: 'config', path, value });
  setValue(['providers', providerKey, 'url'], baseUrl ?? endpoint.url, config.providers?.[providerKey]?.url);
  for (const role of input.roles) {
    const agentId = role.slice('agent:'.length);
    if (role === 'default') setValue(['default'], name, config.default);
    else if (role === 'fallback') setValue(['fallbacks', { member: name }], true, config.fallbacks?.includes(name));
    else setValue(['agents', agentId], name, config.agents?.[agentId]);
  }
  return { protocol: 1, edits };
};`;

const SETTINGS_HELPER = `export default ({ identity: { inference }, input }) => ({
  protocol: 1,
  edits: Object.entries(input.settings).map(([key, value]) => ({
    file: 'config',
    path: key === 'tools' || key === 'mode' ? ['settings', key] : ['settings', inference.model.id, key],
    value,
  })),
});`;

export const PROVIDERS = { inference: { url: FIXED_ENDPOINT } };

export function getConfigPath(packageId) {
  return `.${packageId}/config.json`;
}

/** Returns a builder with two agents that list and write routes. The model `unproven` has a profile with no evidence. */
export function createRoutesBuilder() {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  for (const packageId of PACKAGE_IDS) {
    const { spec } = builder.addPackage(packageId, {
      'helper/route.ts': ROUTE_HELPER,
      'helper/settings.ts': SETTINGS_HELPER,
    });
    spec.files.config.path = getConfigPath(packageId);
    spec.protected = { config: ['providers'] };
    Object.assign(spec.route, {
      roles: ['default', 'fallback', 'agent'],
      owns: { config: ['default', 'fallbacks', 'agents', 'providers'] },
      endpoint: { config: ['providers.*.url'] },
      credentials: { config: ['providers.*.key'] },
    });
    spec.contracts[0].safeguards.push({ id: 'limit', file: 'config', key: 'settings.*.limit', order: 'ascending' });
    const addProfile = (model, settings, selection = {}) =>
      builder.addProfile({ id: `${packageId}.${model}`, packageId, models: [model], input: { settings }, selection });
    for (const [model, settings] of Object.entries(PROFILE_SETTINGS)) {
      builder.admit(addProfile(model, settings), {
        identities: [createIdentity(model, { packageId })],
        safeguards: model === 'delta' ? ['limit'] : ['tools'],
      });
    }
    addProfile('unproven', { untested: true }, { operatorProviderIds: ['hosted'] });
  }
  return builder;
}

/** Returns a Deployment of `packageId` from roles by model id. */
export function createDeployment(rolesByModel, packageId = 'demo') {
  const routes = Object.entries(rolesByModel).map(([model, roles]) => ({
    roles,
    identity: createIdentity(model, { packageId }),
  }));
  return { apiVersion: 'modelfit/v1', kind: 'Deployment', routes };
}

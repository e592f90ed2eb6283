/** Generates the table of built-in providers for an agent that uses the pi-ai library. */
import { getInstalledPath } from '../../generator/util/installation.ts';

const SUPPORTED_APIS = ['openai-completions', 'openai-responses', 'anthropic-messages', 'google-generative-ai'];

export const TABLE_TYPE = `interface BuiltInProvider {
  /** In order of precedence. */
  readonly keyVariables: readonly string[];
  /** \`modelIds\` is separated by whitespace. For a provider with no API that modelfit supports, it holds one id. */
  readonly endpoints: readonly { readonly api: string; readonly baseUrl: string; readonly modelIds: string }[];
}
`;

function formatEndpoint(models, modelLimit) {
  const [{ api, baseUrl }] = models;
  const modelIds = models.slice(0, modelLimit).map(({ id }) => id);
  const lines = modelIds.join(' ').match(/\S.{0,96}(?= |$)/g);
  return `      {
        api: '${api}',
        baseUrl: '${baseUrl}',
        modelIds: \`${lines.join('\n          ')}\`,
      },
`;
}

function formatProvider(provider, keyVariables) {
  const endpoints = Map.groupBy(provider.getModels(), ({ api, baseUrl }) => `${api} ${baseUrl}`);
  const modelLimit = provider.getModels().some(({ api }) => SUPPORTED_APIS.includes(api)) ? Infinity : 1;
  return `  ${provider.id.includes('-') ? `'${provider.id}'` : provider.id}: {
    keyVariables: [${keyVariables.map((name) => `'${name}'`).join(', ')}],
    endpoints: [
${[...endpoints.values()].map((models) => formatEndpoint(models, modelLimit)).join('')}    ],
  },
`;
}

/** Returns the table's declaration, and the date of the catalog, for the agent in `.cache/agents/installationName`. */
export async function generateProviderTable(installationName) {
  const library = getInstalledPath('.cache/agents', installationName, 'node_modules/@earendil-works/pi-ai/dist');
  const { builtinProviders, getBuiltinModelDataGeneratedAt } = await import(`${library}/providers/all.js`);
  const { findEnvKeys } = await import(`${library}/env-api-keys.js`);
  const allVariablesSet = new Proxy({}, { get: () => 'set' });
  const providers = builtinProviders()
    .filter((provider) => provider.getModels().length > 0)
    .map((provider) => formatProvider(provider, findEnvKeys(provider.id, allVariablesSet) ?? []));
  return {
    table: `export const BUILT_IN_PROVIDERS: Readonly<Record<string, BuiltInProvider>> = {\n${providers.join('')}};\n`,
    generatedAt: new Date(getBuiltinModelDataGeneratedAt()).toISOString(),
  };
}

/** A package for an agent that does not exist: one JSON config, one contract, one safeguard. */
export function createDemoPackage(id: string) {
  const manifest = {
    apiVersion: 'modelfit/v1',
    kind: 'AgentRuntimePackage',
    metadata: { id, displayName: 'Demo agent', release: '1.0.0' },
    spec: {
      packageContract: 1,
      runtime: { registry: 'npm', name: 'demo-agent', versions: ['1.0.0', '2.0.0'], executable: 'demo-agent' },
      files: { config: { path: '.demo/config.json', format: 'json5' } },
      protected: { config: ['provider', 'policy'] },
      userOwned: { config: ['**'] },
      route: {
        helper: 'helper/route.ts',
        owns: { config: ['provider'] },
        endpoint: { config: ['provider.url'] },
        credentials: { config: ['provider.key'] },
      },
      contracts: [
        {
          id: 'demo.settings',
          version: 1,
          protocol: 1,
          helper: 'helper/settings.ts',
          inputSchema: 'optimizations/schemas/settings.schema.json',
          owns: { config: ['settings'] },
          restart: 'required',
          observers: [{ kind: 'config-projection', file: 'config' }],
          safeguards: [{ id: 'tools', file: 'config', key: 'settings.tools', values: ['none', 'some', 'all'] }],
        },
      ],
    },
  };
  const inputSchema = {
    type: 'object',
    additionalProperties: false,
    required: ['settings'],
    properties: { settings: { type: 'object' } },
  };
  return {
    'manifest.yaml': manifest,
    'optimizations/schemas/settings.schema.json': inputSchema,
    'helper/route.ts': ROUTE_HELPER,
    'helper/settings.ts': SETTINGS_HELPER,
  };
}

/** Gives the contract of the package `demo` a `result` or `postcondition` schema. Returns the path of its file. */
export function declareSchema({ files }, kind: string, schema) {
  const path = `optimizations/schemas/settings.${kind}.schema.json`;
  files.get('agents/demo/manifest.yaml').spec.contracts[0][`${kind}Schema`] = path;
  files.set(`agents/demo/${path}`, schema);
  return `agents/demo/${path}`;
}

const ROUTE_HELPER = `export default function route({ operation, identity, input, documents }) {
  if (operation === 'identify') {
    const { model, url, api } = documents.config?.provider ?? {};
    return { protocol: 1, edits: [], output: { modelId: model, baseUrl: url, api } };
  }
  const { model, inSandbox, endpoint, api } = identity.inference;
  const provider = { model: model.id, url: inSandbox.baseUrl ?? endpoint.url, api };
  if (input.apiKeyEnv) provider.key = '$' + input.apiKeyEnv;
  return { protocol: 1, edits: Object.entries(provider).map(([key, value]) => ({ file: 'config', path: ['provider', key], value })) };
}
`;

const SETTINGS_HELPER = `export default function settings({ input }) {
  return { protocol: 1, edits: Object.entries(input.settings).map(([key, value]) => ({ file: 'config', path: ['settings', key], value })) };
}
`;

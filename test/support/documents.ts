/** Valid documents for the demo package. A test states only what differs. */

const OBSERVED_AT = '2027-01-01T00:00:00Z';
export const VALID_UNTIL = '2099-01-01T00:00:00Z';
export const FIXED_ENDPOINT = 'https://api.hosted.example/v1';

/** `inference` is laid over a route to `model` on the fixed-endpoint provider `hosted`. */
export function createIdentity(
  model = 'acme/alpha',
  { packageId = 'demo', runtimeVersion = '1.0.0', ...inference } = {},
) {
  return {
    agentRuntime: { packageId, runtimeVersion },
    inference: {
      operatorProviderId: 'hosted',
      inSandbox: { providerKey: 'inference' },
      model: { id: model },
      api: 'openai-completions',
      endpoint: { url: FIXED_ENDPOINT },
      ...inference,
    },
  };
}

export function createSettingsDocument() {
  return {
    apiVersion: 'modelfit/v1',
    kind: 'Catalog',
    spec: {
      remediationOwner: 'the platform team',
      routerProviders: ['router'],
      fixedEndpoints: { hosted: FIXED_ENDPOINT },
    },
  };
}

export function createAcceptanceDocument(id) {
  return {
    apiVersion: 'modelfit/v1',
    kind: 'AcceptanceCriteria',
    metadata: { id },
    spec: { scenarios: ['tool-calls'] },
  };
}

export function createProfileDocument({
  id,
  packageId = 'demo',
  runtimeVersions = ['1.0.0'],
  models = ['acme/alpha'],
  selection = {},
  contractId = 'demo.settings',
  input = { settings: { tokenField: 'max_tokens' } },
}) {
  return {
    apiVersion: 'nemoclaw.nvidia.com/agent-runtime-optimization/v1',
    kind: 'AgentRuntimeOptimizationProfile',
    metadata: { id, displayName: `Profile ${id}`, publisher: 'Example', license: 'Apache-2.0' },
    spec: {
      agentRuntime: { packageId, packageContract: 1, runtimeVersions },
      selection: { modelIds: models, ...selection },
      application: { contractId, contractVersion: 1, input },
      objective: {
        observedInvalidState: 'the endpoint refuses the request',
        acceptanceCriteriaRef: 'acceptance/basic.yaml',
        removalCondition: 'the runtime passes without this profile',
      },
    },
  };
}

/** Synthetic: no run produced it, so it belongs in tests alone. */
export function createReceiptDocument(id, identities, spec) {
  const provenance = [
    'commit',
    'packageRelease',
    'image',
    'sandboxRelease',
    'computeDriver',
    'platform',
    'scenarioSuite',
  ];
  const createScenarios = () => [{ id: 'tool-calls', after: { passed: 1, failed: 0, unavailable: 0 } }];
  return {
    apiVersion: 'modelfit/v1',
    kind: 'QualificationReceipt',
    metadata: { id },
    spec: {
      observedAt: OBSERVED_AT,
      validUntil: VALID_UNTIL,
      endpoint: { kind: 'hosted', proxied: true },
      provenance: Object.fromEntries(provenance.map((name) => [name, 'synthetic'])),
      contexts: identities.map((identity) => ({
        identity: structuredClone(identity),
        verdict: 'pass',
        scenarios: createScenarios(),
      })),
      ...spec,
    },
  };
}

export function createEntryDocument(id, spec) {
  return {
    apiVersion: 'modelfit/v1',
    kind: 'SupportEntry',
    metadata: { id },
    spec: { productStatus: 'supported', selectionMode: 'automatic', eligibility: 'active', ...spec },
  };
}

export function createPackDocument(id, spec = {}, parent?: string) {
  const [namespace, name] = id.split('/');
  return {
    apiVersion: 'agentprofiles.io/v1',
    kind: 'AgentProfile',
    metadata: { namespace, name },
    extends: parent,
    spec: { common: {}, ...spec },
  };
}

export function createBindingsDocument(spec) {
  return { apiVersion: 'modelfit/v1', kind: 'AgentProfileBindings', spec };
}

import type { AgentRuntimeOperationResultV1, ConfigEdit, IdentifyRequest, RouteRequest } from 'modelfit/package';

interface Documents {
  readonly config?: { readonly provider?: Readonly<Record<string, string | undefined>> };
}

/** Handles the two operations of a route helper: `route` writes the agent's route, and `identify` reads it. */
export default function handleRouteRequest(request: RouteRequest | IdentifyRequest): AgentRuntimeOperationResultV1 {
  switch (request.operation) {
    case 'route':
      return { protocol: 1, edits: createRouteEdits(request) };
    case 'identify':
      return { protocol: 1, edits: [], output: readRoute(request.documents) };
  }
}

/** Returns the edits that point the agent at the model and endpoint of `identity`. */
function createRouteEdits({ identity, input }: RouteRequest): ConfigEdit[] {
  const { inSandbox, endpoint, api, model } = identity.inference;
  const edits: ConfigEdit[] = [
    { file: 'config', path: ['provider', 'baseUrl'], value: inSandbox.baseUrl ?? endpoint.url },
    { file: 'config', path: ['provider', 'api'], value: api },
    { file: 'config', path: ['provider', 'model'], value: model.id },
  ];
  if (input.apiKeyEnv) {
    // An edit with no value removes the key, so that the previous host's secret is not sent to the new host.
    edits.push(
      { file: 'config', path: ['provider', 'apiKeyEnv'], value: input.apiKeyEnv },
      { file: 'config', path: ['provider', 'apiKey'] },
    );
  }
  return edits;
}

/** Returns the route that the agent's config describes now. */
function readRoute(documents: Documents): Record<string, string | undefined> {
  const { baseUrl, api, model } = documents.config?.provider ?? {};
  return { baseUrl, api, modelId: model };
}

import { parseConfig } from '../../runtime/config-editor/config.ts';
import { removeValue, setValue } from '../../runtime/config-editor/edit.ts';
import { getValue } from '../../runtime/config-editor/edit-path.ts';
import { createIdentity } from '../support/documents.ts';

export const URL_A = 'https://a.example/v1';
export const URL_B = 'https://b.example/v1';
export const MODEL = 'acme/model-1.5:free';

/** Calls `helper` in process. Returns its result and, as `after`, the documents with its edits applied. */
export function callHelper(helper, options = {}) {
  const { documents = {}, input = {}, artifacts = {}, providerKey = 'inference', url = URL_B, model = MODEL } = options;
  const { api = 'openai-completions', baseUrl, operation = 'route', environment = {} } = options;
  const identity = createIdentity(model, { api, inSandbox: { providerKey, baseUrl }, endpoint: { url } });
  const result = helper({ protocol: 1, operation, identity, input, documents, environment, artifacts });

  const after = { ...documents };
  for (const { file, path, value, default: isDefault } of result.edits) {
    const config = parseConfig({ file, format: 'json', text: JSON.stringify(after[file] ?? {}) });
    if (isDefault && getValue(config.data, path) !== undefined) continue;
    after[file] = (value === undefined ? removeValue(config, path) : setValue(config, path, value)).data;
  }
  return { ...result, after };
}

/** Returns the deployment facts that the route helper `route` reports for `documents`. */
export function identifyWith(route, documents, environment = {}) {
  return route({ protocol: 1, operation: 'identify', input: {}, documents, environment, artifacts: {} }).output;
}

import { computeDigest } from '../../runtime/contract/integrity.ts';
import { createBindingsDocument, createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog } from '../support/runtimes.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

export const OPENCLAW_JSON = '.openclaw/openclaw.json';
export const WEIGHTS = computeDigest('weights');

const builder = createRuntimesCatalog();
const bindings = [{ selector: { artifactDigest: WEIGHTS }, profileId: 'openclaw/large' }];
builder.files.set('agents/openclaw/agent-profiles/bindings/weights.yaml', createBindingsDocument({ bindings }));
export const catalog = await buildTestCatalog(builder);

export function createOpenClawIdentity(model, operatorProviderId = 'anthropic-prod') {
  return createIdentity(model.id, { packageId: 'openclaw', runtimeVersion: '2026.9.6', operatorProviderId, model });
}

export const createSizedModel = (count, source = 'declared') => ({ id: 'acme/sized', parameters: { count, source } });

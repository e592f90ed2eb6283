import { expect, onTestFinished, test } from 'vitest';
import driver from '../../agents/hermes/qualification/driver.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import { apply } from '../../runtime/lifecycle/index.ts';
import { createUserEnvironment, runProgram } from '../fix/harness.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createRuntimesCatalog } from '../support/runtimes.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

const PROMPT = 'Name a colour.';

test('the default model and its fallback each get their own profile, and nothing of the other', async () => {
  const builder = createRuntimesCatalog();
  const startRoute = async (role, script, input) => {
    const server = await startReplay(script, [{ promptMarker: PROMPT, steps: [], answer: 'Ochre.' }]);
    onTestFinished(server.close);
    const modelId = `acme/${role}-model`;
    const identity = createIdentity(modelId, {
      packageId: 'hermes',
      runtimeVersion: '0.19.0',
      operatorProviderId: 'compatible-endpoint',
      inSandbox: { providerKey: `${role}-server` },
      endpoint: { url: server.url },
    });
    const contract = { packageId: 'hermes', runtimeVersions: ['0.19.0'], contractId: 'hermes.model-compat' };
    builder.admit(builder.addProfile({ ...contract, models: [modelId], input }), { identities: [identity] });
    return { server, route: { roles: [role], identity } };
  };
  const rejectAll = { rules: [{ must: 'lack', field: 'messages' }] };
  const primary = await startRoute('default', rejectAll, { request: { setFields: { top_k: 7 } } });
  const fallback = await startRoute('fallback', {}, { request: { omitFields: ['stream_options'] } });

  const home = createTempDirectory(driver.files({ providerKey: 'default-server', runtimeVersion: '0.19.0' }));
  const deployment = { apiVersion: 'modelfit/v1', kind: 'Deployment', routes: [primary.route, fallback.route] };
  await apply({ catalog: await buildTestCatalog(builder), home, environment: {}, deployment });
  const { args } = driver.turn({ prompt: PROMPT, providerKey: 'default-server' });
  const { stdout, stderr } = await runProgram('hermes', args, createUserEnvironment(home, 'hermes'));
  expect(stdout, stderr).toContain('Ochre.');

  const summarizeRequest = ({ server }) => {
    const { model, top_k, stream_options } = server.requests[0].body;
    return { model, top_k, stream_options };
  };
  expect([primary, fallback].map(summarizeRequest)).toEqual([
    { model: 'acme/default-model', top_k: 7, stream_options: { include_usage: true } },
    { model: 'acme/fallback-model' },
  ]);
});

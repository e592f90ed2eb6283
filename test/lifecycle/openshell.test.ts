import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, it, onTestFinished, vi } from 'vitest';
import { parseInferenceGet } from '../../runtime/lifecycle/openshell-cli.ts';
import { apply, rebuild, recover, restart, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { buildTestCatalog, createDemoHome, readAgentFiles, readConfigData } from '../support/sandbox.ts';

const createGatewayIdentity = (modelId) => createIdentity(modelId, { gateway: { providerId: 'hosted', modelId } });
const [FIRST, SECOND] = [createGatewayIdentity('acme/first'), createGatewayIdentity('acme/second')];
const catalog = await buildTestCatalog(new CatalogBuilder(createTempDirectory()));

/** A home that runs FIRST behind a stand-in gateway. */
async function createOnboardedHome(environment = {}) {
  const directory = createTempDirectory({ 'gateway.json': '{}' });
  const [executable, file] = [join(directory, 'openshell.mjs'), join(directory, 'gateway.json')];
  cpSync(new URL('openshell-stand-in.mjs', import.meta.url), executable);
  const options = { catalog, home: createDemoHome(), openshell: { executable } };
  const updateGateway = (changes = {}) => {
    const next = { ...JSON.parse(readFileSync(file, 'utf8')), ...changes };
    writeFileSync(file, JSON.stringify(next));
    return next.route;
  };
  await apply({ ...options, identity: FIRST, route: 'openshell', environment });
  return {
    options,
    updateGateway,
    readGateway: () => JSON.parse(readFileSync(file, 'utf8')),
    getModel: () => readConfigData(options.home).provider.model,
  };
}

it('sets the gateway and the agent together, and reports an outside change as drift', async () => {
  const { options, updateGateway, getModel } = await createOnboardedHome();
  await apply({ ...options, identity: SECOND });
  expect([updateGateway().modelId, getModel(), (await status(options)).summary]).toEqual([
    'acme/second',
    'acme/second',
    'converged',
  ]);
  updateGateway({ route: FIRST.inference.gateway });
  expect(await status(options)).toMatchObject({ summary: 'drifted' });
});

it("keeps the route's timeout through a switch", async () => {
  const { options, updateGateway, readGateway } = await createOnboardedHome();
  updateGateway({ timeoutSeconds: 180 });
  await apply({ ...options, identity: SECOND });
  expect(readGateway()).toMatchObject({ route: { modelId: 'acme/second' }, timeoutSeconds: 180 });
});

it('records the workspace, and uses it in later commands', async () => {
  const { options, readGateway } = await createOnboardedHome({ OPENSHELL_WORKSPACE: 'research' });
  const { plan } = await apply({ ...options, identity: SECOND });
  expect([plan.route.workspace, readGateway().routeWorkspace]).toEqual(['research', 'research']);
  vi.stubEnv('OPENSHELL_WORKSPACE', 'other');
  onTestFinished(() => void vi.unstubAllEnvs());
  expect((await status(options)).summary).toBe('converged');
});

it('explains that OpenShell 0.1 has no inference command, and changes nothing', async () => {
  const { options, updateGateway, getModel } = await createOnboardedHome();
  updateGateway({ release: '0.1' });
  await expect(apply({ ...options, identity: SECOND })).rejects.toThrow('needs OpenShell 0.0.x');
  expect(getModel()).toBe('acme/first');
});

it.each([
  [{ set: 'rejects' }, 'route-rejected'],
  [{ getFails: true }, 'route-unknown'],
])('leaves nothing pending under %o', async (behaviour, code) => {
  const { options, updateGateway, getModel } = await createOnboardedHome();
  updateGateway(behaviour);
  await expect(apply({ ...options, identity: SECOND })).rejects.toMatchObject({ code });
  updateGateway({ getFails: false });
  expect([getModel(), (await status(options)).summary]).toEqual(['acme/first', 'converged']);
});

it.each(['dies-before', 'dies-after'])('blocks all use after a set that %s its effect, until recover', async (set) => {
  const { options, updateGateway, getModel } = await createOnboardedHome();
  updateGateway({ set });
  await expect(apply({ ...options, identity: SECOND })).rejects.toMatchObject({ code: 'route-unknown' });
  expect(await status(options)).toMatchObject({
    summary: 'pending',
    transition: { phase: 'recovery-required', lastCompletedPhase: 'prepared' },
  });
  for (const use of [restart, rebuild, apply]) {
    await expect(use({ ...options, identity: FIRST })).rejects.toMatchObject({ code: 'transition-pending' });
  }
  updateGateway({ getFails: false });
  await recover(options);
  expect([updateGateway().modelId, getModel(), (await status(options)).summary]).toEqual([
    'acme/second',
    'acme/second',
    'converged',
  ]);
});

it('does not recover over a route that the journal does not name, and unapply ends the transition', async () => {
  const { options, updateGateway } = await createOnboardedHome();
  updateGateway({ set: 'dies-before' });
  await expect(apply({ ...options, identity: SECOND })).rejects.toMatchObject({ code: 'route-unknown' });
  const route = updateGateway({ route: { providerId: 'hosted', modelId: 'acme/third' } });
  await expect(recover(options)).rejects.toMatchObject({ code: 'route-drift' });
  await unapply(options);
  expect([updateGateway(), readAgentFiles(options.home)]).toEqual([route, {}]);
});

it('reads any output of get as its one route or as a refusal', async () => {
  const lines = [
    'Inference:',
    'Gateway inference:',
    '',
    '  Provider: p',
    '  Model: m',
    '  Not configured',
    '  Error: x',
  ];
  const output = fc.array(fc.oneof(fc.constantFrom(...lines), fc.string({ maxLength: 8 })), { maxLength: 8 });
  const property = fc.property(output, (head) => {
    let outcome = null;
    try {
      outcome = parseInferenceGet([...head, 'System inference:', '  Provider: system', '  Model: helper'].join('\r\n'));
    } catch (error) {
      outcome = error.code;
    }
    expect([null, 'route-unknown', { providerId: 'p', modelId: 'm' }]).toContainEqual(outcome);
  });
  await fc.assert(property, { seed: 3, numRuns: 5000 });
  expect(parseInferenceGet('Gateway inference:\r\n\r\n  Provider: p\r\n  Model: m\r\n')).toEqual({
    providerId: 'p',
    modelId: 'm',
  });
});

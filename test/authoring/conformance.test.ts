import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { checkConformance } from '../../generator/authoring/conformance.ts';
import { ConformanceFixture } from '../../generator/authoring/conformance-fixture.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { declareSchema } from '../support/demo-package.ts';

async function listFailedChecks(files, arrange = (_manifest, _builder) => {}) {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  arrange(builder.addPackage('demo', files), builder);
  builder.addProfile();
  const { results } = await checkConformance(join(await builder.write(), 'agents/demo'));
  return results.filter(({ subject, fault }) => fault && subject !== 'route').map(({ check }) => check);
}

const createHelperFiles = (edits) => ({
  'helper/settings.ts': `export default () => ({ protocol: 1, edits: [${edits}] });`,
});

it('passes a valid package', async () => {
  expect(await listFailedChecks({})).toEqual([]);
});

it('fails a helper whose edits are not deterministic', async () => {
  const failedChecks = await listFailedChecks(
    createHelperFiles("{ file: 'config', path: ['settings', 'seed'], value: Math.random() }"),
  );
  expect(failedChecks).toEqual(['idempotence', 'partial-application', 'reconstruction']);
});

it('fails a profile that changes nothing, and a manifest that names no endpoint', async () => {
  const failedChecks = await listFailedChecks(createHelperFiles(''), ({ spec }) =>
    Object.assign(spec.route, { endpoint: {} }),
  );
  expect(failedChecks).toEqual(['owned-projection', 'protected-keys']);
});

it('fails a helper that responds in another protocol', async () => {
  const files = { 'helper/settings.ts': 'export default () => ({ protocol: 2, edits: [] });' };
  expect(await listFailedChecks(files)).toContain('versions');
});

it('fails a route helper whose result after a model switch differs from a fresh application', async () => {
  const helper = `export default ({ identity }) => ({ protocol: 1, edits: [
    { file: 'config', path: ['provider', 'model'], value: identity.inference.model.id },
    { file: 'config', path: ['provider', 'seed'], value: identity.inference.model.id === 'example/unrelated' ? Math.random() : 0 },
  ] });`;
  expect(await listFailedChecks({ 'helper/route.ts': helper })).toEqual(['unrelated-model']);
});

it('fails a helper that declares stateless idempotence, but reacts to its own edits', async () => {
  const helper = `export default ({ documents }) => ({ protocol: 1, edits: [
    { file: 'config', path: ['settings', documents.config?.settings ? 'second' : 'first'], value: true },
  ] });`;
  const declare = ({ spec }) =>
    Object.assign(spec.contracts[0], { idempotence: 'stateless', reconstruction: ['restore', 'clone'] });
  expect(await listFailedChecks({ 'helper/settings.ts': helper }, declare)).toEqual(['idempotence']);
});

it('fails a profile that does not satisfy its postcondition schema', async () => {
  const declare = (_, builder) => declareSchema(builder, 'postcondition', { type: 'object', required: ['missing'] });
  expect(await listFailedChecks({}, declare)).toContain('owned-projection');
});

// No package can cause the next three defects, so they are injected into the fixture.
function wrapApply(wrapper) {
  const { apply } = ConformanceFixture.prototype;
  const spy = vi.spyOn(ConformanceFixture.prototype, 'apply').mockImplementation(function (home, overrides) {
    return wrapper((replacement) => apply.call(this, home, { ...overrides, ...replacement }));
  });
  onTestFinished(() => spy.mockRestore());
}

it('fails a plan that records another contract version', async () => {
  wrapApply(async (apply) => {
    const result = structuredClone(await apply());
    if (result.plan.optimization?.contract) result.plan.optimization.contract.version += 1;
    return result;
  });
  expect(await listFailedChecks({})).toEqual(['versions']);
});

it('fails a declared clone that produces other files', async () => {
  const spy = vi
    .spyOn(ConformanceFixture.prototype, 'mergeBackup')
    .mockImplementation(async () => createTempDirectory());
  onTestFinished(() => spy.mockRestore());
  const declare = ({ spec }) => Object.assign(spec.contracts[0], { reconstruction: ['clone'] });
  expect(await listFailedChecks({}, declare)).toEqual(['reconstruction']);
});

it('fails an application that succeeds although a helper was altered', async () => {
  wrapApply((apply) => apply({ catalog: undefined }));
  expect(await listFailedChecks({})).toEqual(['digests']);
});

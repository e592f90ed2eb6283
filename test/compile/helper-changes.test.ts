import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { retireEntry } from '../../generator/admission/retire.ts';
import { HelperRunner } from '../../runtime/lifecycle/helper-process.ts';
import { apply, rebuild } from '../../runtime/lifecycle/operations.ts';
import { ALL_SCENARIOS, createFakeCatalog } from '../qualify/fixtures.ts';
import { createTempDirectory } from '../support/cli.ts';

const ROUTE_HELPER = 'agents/demo/helper/route.ts';
const CONTRACT_HELPER = 'agents/demo/helper/settings.ts';

/** Qualifies a profile for each of `models` on `scenarios`, and admits it. */
async function createAdmittedCatalog(models, scenarios) {
  const { builder, root, profile, manifest, qualify } = createFakeCatalog({ scenarios });
  const profiles = models.map((model, index) =>
    index === 0 ? profile : builder.addProfile({ models: [model], input: profile.spec.application.input }),
  );
  const results = await qualify({ ids: profiles.map(({ metadata }) => metadata.id) });
  const entryIds = [];
  for (const { receipt } of results) {
    const [{ entryId }] = await admitReceipt({ root, receipt: receipt.metadata.id });
    entryIds.push(entryId);
  }
  const originalFiles = new Map(builder.files);
  const editHelper = (path, search, replacement) => {
    expect(originalFiles.get(path)).toContain(search);
    builder.files.set(path, originalFiles.get(path).replaceAll(search, replacement));
  };
  const listStaleReceipts = async () =>
    (await builder.getProblems()).map(({ code, message }) => code === 'stale-receipt' && message.split(' ')[2]);
  const receipts = results.map(({ receipt }) => receipt);
  return { builder, root, manifest, qualify, receipts, entryIds, editHelper, listStaleReceipts };
}

/** Returns a function that counts the helpers run since this call. */
function watchHelperRuns() {
  const spy = vi.spyOn(HelperRunner.prototype, 'enqueue');
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.length;
}

describe('a receipt after a change to a helper', () => {
  it('is stale exactly if the edits for its context change', async () => {
    const { builder, receipts, editHelper, listStaleReceipts } = await createAdmittedCatalog(
      ['acme/alpha', 'acme/beta'],
      ['baseline-chat'],
    );
    const [alpha, beta] = receipts.map(({ metadata }) => metadata.id);
    const countHelperRuns = watchHelperRuns();
    expect(await listStaleReceipts()).toEqual([]);
    expect(countHelperRuns()).toBe(0);

    editHelper(CONTRACT_HELPER, 'export default function settings', '// A comment.\nexport default function renamed');
    editHelper(ROUTE_HELPER, 'function route', 'function renamed');
    await builder.build();
    expect(countHelperRuns()).toBe(2);
    await builder.build();
    expect(countHelperRuns()).toBe(2);

    editHelper(ROUTE_HELPER, 'url: inSandbox', "url: model.id === 'acme/beta' ? 'http://127.0.0.1/v2' : inSandbox");
    expect(await listStaleReceipts()).toEqual([beta]);
    await expect(builder.build()).rejects.toThrow('the edits that the helpers propose');
    editHelper(ROUTE_HELPER, 'provider.key =', 'provider.apiKey =');
    expect((await listStaleReceipts()).sort()).toEqual([alpha, beta].sort());
    editHelper(ROUTE_HELPER, 'const { model, inSandbox', "throw new Error('broken');\n  const { model, inSandbox");
    expect((await builder.getProblems())[0].message).toMatch(/demo\/helper\/route\.ts failed: "broken"/);

    editHelper(ROUTE_HELPER, 'function route', 'function route');
    editHelper(CONTRACT_HELPER, "['settings', key]", "['settings', key, 'nested']");
    expect(await listStaleReceipts()).toHaveLength(2);
  });

  it('still rebuilds a recorded selection, also of a superseded entry, until the edits change', async () => {
    const { builder, root, manifest, qualify, receipts, entryIds, editHelper } = await createAdmittedCatalog(
      ['acme/alpha'],
      ALL_SCENARIOS,
    );
    await promoteEntry({ root, entry: entryIds[0] });
    const options = { home: createTempDirectory(), environment: {} };
    const rebuildHome = async () => rebuild({ ...options, catalog: (await builder.build()).catalog });
    editHelper(CONTRACT_HELPER, 'export', '// One.\nexport');
    await apply({
      ...options,
      catalog: (await builder.build()).catalog,
      identity: receipts[0].spec.contexts[0].identity,
    });

    builder.files.set('agents/demo/helper/moved.ts', `// Two.\n${builder.files.get(CONTRACT_HELPER)}`);
    manifest.spec.contracts[0].helper = 'helper/moved.ts';
    expect((await rebuildHome()).plan.optimization.supportEntryId).toBe(entryIds[0]);
    expect(await qualify({ ids: [], stale: true })).toEqual([]);

    await retireEntry({
      root,
      entry: entryIds[0],
      supersede: { operations: ['rebuild'], until: new Date('2999-01-01') },
    });
    expect((await rebuildHome()).plan.optimization.supportEntryId).toBe(entryIds[0]);
    editHelper(ROUTE_HELPER, 'provider.key =', 'provider.apiKey =');
    await expect(rebuildHome()).rejects.toMatchObject({ code: 'selection-unavailable' });
  });
});

describe('a receipt of a run with an Agent Profile', () => {
  const HELPER_PATH = 'agents/demo/helper/agent-profile.ts';
  const PACK_PATH = 'agents/demo/agent-profiles/base/profile.yaml';
  const HELPER = `export default function propose({ input }) {
  return { protocol: 1, edits: [{ file: 'config', path: ['thinking'], value: input.selected.profile.thinkingLevel }] };
}
`;
  const BINDINGS = { apiVersion: 'modelfit/v1', kind: 'AgentProfileBindings', spec: { fallback: 'demo/base' } };
  const createPack = (thinkingLevel) => ({
    apiVersion: 'agentprofiles.io/v1',
    kind: 'AgentProfile',
    metadata: { namespace: 'demo', name: 'base' },
    spec: { common: { thinkingLevel } },
  });

  it("is bound to its helper's edits for the recorded selection, and not to the pack", async () => {
    const { builder, root, manifest, qualify } = createFakeCatalog({ scenarios: ['baseline-chat'] });
    manifest.spec.agentProfiles = { helper: 'helper/agent-profile.ts', owns: { config: ['thinking'] } };
    builder.files.set(HELPER_PATH, HELPER).set(PACK_PATH, createPack('low'));
    builder.files.set('agents/demo/agent-profiles/bindings.yaml', BINDINGS);
    const [{ receipt }] = await qualify();
    expect(receipt.spec.helpers.agentProfiles.selections).toMatchObject([{ id: 'demo/base', thinkingLevel: 'low' }]);
    await admitReceipt({ root, receipt: receipt.metadata.id });

    builder.files.set(HELPER_PATH, HELPER.replace('propose', 'renamed')).set(PACK_PATH, createPack('high'));
    expect(await builder.getProblems()).toEqual([]);
    builder.files.set(HELPER_PATH, HELPER.replace('.thinkingLevel', '.id'));
    expect(await builder.getProblems()).toMatchObject([{ code: 'stale-receipt' }]);
  });
});

// Times the work of keeping a catalog current. The agent is a small script, so the time is modelfit's own.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { getRouteHelperDigest } from '../../generator/compile/helper-changes.ts';
import { computeEditsDigests } from '../../generator/compile/helper-edits.ts';
import { ALL_SCENARIOS, createFakeCatalog, FAKE_AGENT } from '../qualify/fixtures.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { warmBuildCache } from './builds.ts';
import { measureInterleaved, timeCli } from './measure.ts';

/** Times `upgrade` on a new catalog that supports `profileCount` profiles. */
export async function timeUpgrade(directory, profileCount) {
  const root = join(directory, `upgrade-${profileCount}`);
  const { builder, manifest, profile, qualify } = createFakeCatalog({ root, scenarios: ALL_SCENARIOS });
  const { input } = profile.spec.application;
  const others = Array.from({ length: profileCount - 1 }, (_, index) =>
    builder.addProfile({ models: [`acme/model-${index}`], input }),
  );
  manifest.spec.runtime.versions = ['1.0.0'];
  for (const { spec } of [profile, ...others]) spec.agentRuntime.runtimeVersions = ['1.0.0'];
  for (const { receipt } of await qualify({ ids: [profile, ...others].map(({ metadata }) => metadata.id) })) {
    const [{ entryId }] = await admitReceipt({ root, receipt: receipt.metadata.id, safeguards: ['tools'] });
    await promoteEntry({ root, entry: entryId, unobserved: 'a cache' });
  }
  const nextRelease = join(root, 'agent.mjs');
  writeFileSync(nextRelease, readFileSync(FAKE_AGENT, 'utf8').replace('v1.0.0', 'v1.1.0'), { mode: 0o755 });
  return timeCli('upgrade', 'demo@1.1.0', '--yes', '--agent-bin', nextRelease, '--root', root);
}

/** Times the build after a comment is added to a helper, which must run the helpers for `receiptCount` receipts. */
export async function timeHelperEdit(directory, receiptCount, rounds) {
  const builder = new CatalogBuilder(join(directory, `helper-edit-${receiptCount}`));
  const profiles = Array.from({ length: receiptCount }, (_, index) =>
    builder.addProfile({ models: [`acme/${index}`] }),
  );
  const subjects = profiles.map(({ spec }) => ({
    identities: [createIdentity(spec.selection.modelIds[0])],
    application: spec.application,
  }));
  const { catalog, root } = await builder.build();
  const record = catalog.findPackage('demo');
  const { inputSchema: _, ...contract } = record.contracts[0];
  for (const [index, editsDigest] of (await computeEditsDigests({ catalog, record }, subjects)).entries()) {
    const helpers = { routeDigest: getRouteHelperDigest(record), editsDigest };
    builder.admit(profiles[index], { receipt: { contract, helpers } });
  }
  await builder.write();
  const { build } = await measureInterleaved(rounds, {
    async build(round) {
      await warmBuildCache(root);
      appendFileSync(join(root, 'agents/demo/helper/settings.ts'), `// Edit ${round}.\n`);
      return timeCli('build', '--root', root);
    },
  });
  return build;
}

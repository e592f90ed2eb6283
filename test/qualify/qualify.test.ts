import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { formatQualifications } from '../../generator/cli/qualify-output.ts';
import { commitAll, runGit } from '../support/git.ts';
import { ALL_SCENARIOS, createFakeCatalog, summarizeOutcomes } from './fixtures.ts';

describe('qualify on the replay endpoint', () => {
  it('takes a profile to a supported entry, and renews it after an edit', async () => {
    const { builder, root, profile, acceptance, qualify } = createFakeCatalog({ scenarios: ALL_SCENARIOS });
    const [result] = await qualify();
    expect(summarizeOutcomes(result)).toMatchObject({
      'baseline-chat': 'failed > passed',
      'clean-turns': 'failed > passed',
    });
    expect(Object.values(summarizeOutcomes(result)).filter((outcome) => outcome.endsWith('> passed'))).toHaveLength(9);
    expect(formatQualifications([result])).toMatch(/baseline-chat +0\/1 +1\/1 +before: .*must have max_tokens/);
    expect(result.receipt.spec).toMatchObject({
      endpoint: { kind: 'replay' },
      provenance: { image: 'not-applicable' },
    });

    const [{ entryId, file }] = await admitReceipt({ root, receipt: 'cure' });
    await promoteEntry({ root, entry: entryId });
    const [{ identity }] = result.receipt.spec.contexts;
    const { catalog } = await builder.build();
    expect(catalog.resolve(identity)).toMatchObject({ profileId: 'cure', evidenceOnly: false });
    const { serving: _, ...real } = identity.inference;
    expect(catalog.resolve({ ...identity, inference: real }).outcome).toBe('unqualified');

    builder.addProfile({ models: ['acme/unrelated'] });
    expect(await builder.getProblems()).toEqual([]);
    expect(await qualify({ ids: [], stale: true })).toEqual([]);

    writeFileSync(join(root, file), `# Reviewed.\n${readFileSync(join(root, file))}`);
    profile.spec.application.input.settings.more = true;
    acceptance.spec = {
      scenarios: ['tool-calls'],
      replay: { script: { rules: [{ must: 'lack', field: 'max_completion_tokens' }] } },
    };
    const stale = { code: 'stale-receipt', message: expect.stringContaining(result.receipt.metadata.id) };
    expect(await builder.getProblems()).toEqual([expect.objectContaining(stale)]);
    expect(await qualify({ ids: [], stale: true })).toMatchObject([{ ok: true, repointed: [entryId] }]);
    expect(await builder.getProblems()).toEqual([]);
    expect(readFileSync(join(root, file), 'utf8')).toMatch(/^# Reviewed\./);
  });

  it('records the state that the checkout had when the run started', async () => {
    const { builder, root, qualify } = createFakeCatalog();
    await builder.write();
    writeFileSync(join(root, 'notes.txt'), 'committed');
    commitAll(root);
    const commit = runGit(root, 'rev-parse', 'HEAD').trim();
    const [editedDuringRun] = await qualify({ progress: () => writeFileSync(join(root, 'notes.txt'), 'edited') });
    const [editedBeforeRun] = await qualify();
    expect([editedDuringRun, editedBeforeRun].map(({ receipt }) => receipt.spec.provenance.commit)).toEqual([
      commit,
      `${commit}-dirty`,
    ]);
  });

  it('fails a profile that does not fix the rejected request', async () => {
    const { root, qualify } = createFakeCatalog({ settings: { tokenField: 'tokens' } });
    expect(await qualify()).toMatchObject([{ ok: false, receipt: { spec: { contexts: [{ verdict: 'fail' }] } } }]);
    await expect(admitReceipt({ root, receipt: 'cure' })).rejects.toThrow('has the verdict fail');
  });

  it('offers a no-profile entry when the baseline passes too', async () => {
    const { builder, root, qualify } = createFakeCatalog({ script: {}, scenarios: ALL_SCENARIOS });
    const [result] = await qualify();
    expect(formatQualifications([result])).toContain(`no profile: modelfit admit ${result.noProfileReceipt}`);
    const [{ entryId }] = await admitReceipt({ root, receipt: result.noProfileReceipt });
    await promoteEntry({ root, entry: entryId });
    const { catalog } = await builder.build();
    expect(catalog.resolve(result.receipt.spec.contexts[0].identity).outcome).toBe('no-profile');
  });

  it.each([
    [
      'another version',
      ({ profile }) => profile.spec.agentRuntime.runtimeVersions.fill('2.0.0'),
      {},
      /expected demo 2\.0\.0.*v1\.0\.0/,
    ],
    ['a missing agent', () => {}, { agentBin: undefined }, /install-agents demo/],
    ['a mistyped id', () => {}, { ids: ['cur'] }, /did you mean "cure"/],
    ['criteria with no script', ({ acceptance }) => delete acceptance.spec.replay, {}, /has no replay script/],
    [
      'a selector that no script meets',
      ({ profile }) => (profile.spec.selection.servingPresetIds = ['vllm']),
      {},
      /servingPresetIds/,
    ],
    [
      'a key in place of its name',
      () => {},
      { apiKeyEnv: 'sk-typed-here' },
      /^the --api-key-env variable must be the name of an environment variable that is set$/,
    ],
  ])('refuses %s, and writes nothing', async (_, edit, options, message) => {
    const fake = createFakeCatalog();
    edit(fake);
    await expect(fake.qualify(options)).rejects.toThrow(message);
    expect(fake.readReceiptFiles).toThrow('ENOENT');
  });
});

import { describe, expect, it, onTestFinished } from 'vitest';
import { openTemporaryCatalog } from '../../generator/catalog/temporary-catalog.ts';
import { runDiagnosticTrial } from '../../generator/qualify/diagnostic-trial.ts';
import { createFakeCatalog, FAKE_AGENT, rejectWithoutMaxTokens, sendReply, startFakeHost } from './fixtures.ts';

/** Returns a function that runs a trial of the fake agent on `host`, with `settings` as the profile's input. */
async function prepareTrials(host, editManifest = () => {}) {
  const { builder, manifest } = createFakeCatalog();
  editManifest(manifest, builder);
  const temporaryCatalog = await openTemporaryCatalog(await builder.write());
  onTestFinished(temporaryCatalog.close);
  return (settings, options = {}) =>
    runDiagnosticTrial({
      temporaryCatalog,
      identity: host.identity,
      executable: FAKE_AGENT,
      application: settings && { contractId: 'demo.settings', contractVersion: 1, input: { settings } },
      replies: 'model',
      alreadySandboxed: true,
      ...options,
    });
}

describe('a diagnostic trial', () => {
  it('returns the rejected request, and passes with an input that no source file contains', async () => {
    const runTrial = await prepareTrials(await startFakeHost(rejectWithoutMaxTokens));
    expect(await runTrial()).toMatchObject({
      failure: {
        scenario: 'tool-calls',
        cause: { kind: 'rejected', status: 400, fields: ['max_completion_tokens'] },
        exchange: { request: { max_completion_tokens: 99 } },
      },
      usage: { agentStarts: 1, requests: 1 },
    });
    const { failure, usage } = await runTrial({ tokenField: 'max_tokens', unused: true }, { secondTurn: true });
    expect(failure).toBeUndefined();
    expect(usage).toMatchObject({ agentStarts: 2, requests: 3 });
  });

  it('names the faulty HTTP 200 response behind a missing answer', async () => {
    const reply = { content: '', reasoning_content: 'The answer.' };
    const runTrial = await prepareTrials(await startFakeHost(({ response }) => sendReply(response, reply)));
    expect((await runTrial()).failure).toMatchObject({ cause: { kind: 'reasoning-only', status: 200 } });
    expect((await runTrial(undefined, { replies: 'script' })).failure).toBeUndefined();
  });

  it('runs an installed version that the package does not pin', async () => {
    const runTrial = await prepareTrials(await startFakeHost(), (manifest, builder) => {
      manifest.spec.runtime.versions = ['2.0.0'];
      builder.files.delete('agents/demo/optimizations/profiles/cure.yaml');
    });
    expect((await runTrial({ defect: 'silent' })).failure).toMatchObject({ scenario: 'final-answer' });
  });

  it("refuses an input that violates the contract's schema, before any request", async () => {
    const host = await startFakeHost();
    const runTrial = await prepareTrials(host);
    await expect(runTrial('text')).rejects.toThrow(/invalid at spec\.application\.input\.settings/);
    expect(host.requests).toEqual([]);
  });
});

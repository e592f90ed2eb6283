import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { admitReceipt } from '../../generator/admission/admit.ts';
import { promoteEntry } from '../../generator/admission/promote.ts';
import { retireEntry } from '../../generator/admission/retire.ts';
import { readTemplate } from '../../generator/authoring/templates.ts';
import { ALL_SCENARIOS } from '../qualify/fixtures.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

const getEntryPath = (id) => `agents/_catalog/support/demo/${id}.yaml`;
const CANDIDATE = { productStatus: 'candidate', selectionMode: 'qualification-only' };

function createFixture() {
  const builder = new CatalogBuilder(createTempDirectory());
  const { root } = builder;
  const criteria = builder.files.get('agents/demo/optimizations/acceptance/basic.yaml').spec;
  criteria.scenarios = [...ALL_SCENARIOS];
  return {
    builder,
    root,
    criteria,
    profile: builder.addProfile({ id: 'cure' }),
    readEntry: (id) => readFileSync(join(root, getEntryPath(id)), 'utf8'),
    resolve: async (options) => (await builder.build()).catalog.resolve(createIdentity(), options),
    /** Writes a receipt that no entry pins, and returns its id. */
    async addReceipt(profile, options = {}, edit = () => {}) {
      const { id, receipt } = builder.admit(profile, options);
      edit(receipt.spec);
      await builder.write();
      builder.files.delete(getEntryPath(id));
      await builder.write();
      return receipt.metadata.id;
    },
  };
}

describe('admit and promote', () => {
  it('are separate decisions', async () => {
    const { root, profile, addReceipt, resolve } = createFixture();
    const [admitted] = await admitReceipt({ root, receipt: await addReceipt(profile), safeguards: ['tools'] });
    expect(admitted).toMatchObject({ action: 'admitted', ...CANDIDATE, eligibility: 'active' });
    expect((await resolve()).outcome).toBe('unqualified');
    await promoteEntry({ root, entry: admitted.entryId });
    expect(await resolve()).toMatchObject({ profileId: 'cure', selection: { safeguards: ['tools'] } });
  });

  it('admits a context with no profile', async () => {
    const { root, addReceipt, resolve } = createFixture();
    const [{ entryId }] = await admitReceipt({ root, receipt: await addReceipt(null) });
    expect(entryId).toMatch(/^demo\.no-profile\.acme-alpha\.hosted-\w{6}$/);
    await promoteEntry({ root, entry: entryId });
    expect((await resolve()).outcome).toBe('no-profile');
  });

  it.each([
    ['fail', (spec) => Object.assign(spec.contexts[0], { verdict: 'fail' })],
    ['inconclusive', (spec) => Object.assign(spec.contexts[0], { verdict: 'inconclusive' })],
    ['expired', (spec) => Object.assign(spec, { observedAt: '2001-01-01', validUntil: '2001-02-01' })],
    [
      'predates a change',
      (spec) =>
        Object.assign(spec, { acceptance: { ref: 'acceptance/basic.yaml', digest: `sha256:${'0'.repeat(64)}` } }),
    ],
  ])('refuses a receipt: %s', async (expectedMessage, edit) => {
    const { root, profile, addReceipt } = createFixture();
    const admission = admitReceipt({ root, receipt: await addReceipt(profile, {}, edit) });
    await expect(admission).rejects.toMatchObject({
      code: 'not-admissible',
      message: expect.stringContaining(expectedMessage),
    });
  });

  it('admits only the contexts that passed', async () => {
    const { root, builder, addReceipt, readEntry } = createFixture();
    const profile = builder.addProfile({ models: ['acme/good', 'acme/bad'] });
    const identities = [createIdentity('acme/good'), createIdentity('acme/bad')];
    const id = await addReceipt(profile, { identities }, (spec) =>
      Object.assign(spec.contexts[1], { verdict: 'fail' }),
    );
    await admitReceipt({ root, receipt: id, id: 'mine' });
    expect(readEntry('mine')).toContain('acme/good');
    expect(readEntry('mine')).not.toContain('acme/bad');
  });

  it("repoints an admitted context at its profile's newest receipt", async () => {
    const { root, builder, profile, addReceipt, resolve } = createFixture();
    builder.admit(profile, { id: 'old' });
    const newer = await addReceipt(profile, { receipt: { observedAt: '2027-01-02T00:00:00Z' } });
    expect(await admitReceipt({ root, receipt: 'cure' })).toMatchObject([
      { action: 'repointed', productStatus: 'supported' },
    ]);
    expect((await resolve()).selection).toMatchObject({ supportEntryId: 'old', receipt: { id: newer } });
  });

  it('writes nothing that the compiler refuses', async () => {
    const { root, builder, profile, addReceipt, readEntry } = createFixture();
    const admission = admitReceipt({ root, receipt: await addReceipt(profile), id: 'odd', safeguards: ['tols'] });
    await expect(admission).rejects.toMatchObject({ code: 'dangling-reference' });
    expect(existsSync(join(root, getEntryPath('odd')))).toBe(false);

    builder.admit(profile, { id: 'first' });
    builder.admit(builder.addProfile(), { id: 'second', ...CANDIDATE });
    await builder.write();
    const before = readEntry('second');
    await expect(promoteEntry({ root, entry: 'second' })).rejects.toMatchObject({ code: 'overlap' });
    expect(readEntry('second')).toBe(before);
  });

  it('keeps a profile without an observer a candidate, unless the entry records that', async () => {
    const { root, builder, profile, resolve } = createFixture();
    builder.files.get('agents/demo/manifest.yaml').spec.contracts[0].observers = [];
    builder.admit(profile, CANDIDATE);
    await builder.write();
    await expect(promoteEntry({ root, entry: 'cure' })).rejects.toMatchObject({ code: 'unobserved-claim' });
    await promoteEntry({ root, entry: 'cure', unobserved: 'nothing: reads # the settings' });
    const limitations = [{ kind: 'unobserved-state', description: 'nothing: reads # the settings' }];
    expect((await resolve()).selection).toMatchObject({ limitations });
  });
});

describe('promote', () => {
  it.each(['observedInvalidState', 'removalCondition'])("refuses the scaffold's placeholder in %s", async (field) => {
    const { root, builder, profile, readEntry } = createFixture();
    profile.spec.objective[field] = parse(readTemplate('profile.yaml')).spec.objective[field];
    builder.admit(profile, { id: 'draft', ...CANDIDATE });
    await builder.write();
    await expect(promoteEntry({ root, entry: 'draft' })).rejects.toMatchObject({
      code: 'not-admissible',
      message: expect.stringContaining(`TODO placeholder in spec.objective.${field}:`),
    });
    expect(readEntry('draft')).toContain('candidate');
  });

  it.each([
    ['a profile', (profile) => profile],
    ['no profile', () => null],
  ])('refuses criteria that omit standard scenarios, for %s', async (_, selectProfile) => {
    const { root, builder, profile, criteria } = createFixture();
    criteria.scenarios = ['baseline-chat', 'tool-calls', 'final-answer', 'multi-turn', 'subagent', 'failure-retry'];
    builder.admit(selectProfile(profile), { id: 'partial', ...CANDIDATE });
    await builder.write();
    await expect(promoteEntry({ root, entry: 'partial' })).rejects.toMatchObject({
      code: 'not-admissible',
      message: expect.stringContaining(
        'basic.yaml omits the standard scenarios denied-tool, credential-non-disclosure:',
      ),
    });
  });

  it.each([
    ["{ subagent: 'it has none' }", 'promoted'],
    ['{}', 'not-admissible'],
  ])('decides on criteria without subagent by the driver: notApplicable %s is %s', async (notApplicable, expected) => {
    const { root, builder, profile, criteria } = createFixture();
    criteria.scenarios = ALL_SCENARIOS.filter((id) => id !== 'subagent');
    builder.files.get('agents/demo/manifest.yaml').spec.qualification = { driver: 'qualification/driver.ts' };
    builder.files.set('agents/demo/qualification/driver.ts', `export default { notApplicable: ${notApplicable} };`);
    builder.admit(profile, CANDIDATE);
    await builder.write();
    const result = await promoteEntry({ root, entry: 'cure' }).catch((error) => error);
    expect(result.action ?? result.code).toBe(expected);
  });
});

describe('retire', () => {
  it('supersedes with a policy and a replacement, and later revokes', async () => {
    const { root, builder, profile, resolve } = createFixture();
    builder.admit(profile, { id: 'old' });
    builder.admit(builder.addProfile({ id: 'better' }), { id: 'new', ...CANDIDATE });
    await builder.write();
    const supersede = { operations: ['rebuild'], until: new Date('2098-01-01') };
    await retireEntry({ root, entry: 'cure', supersede, replacement: 'better' });
    await promoteEntry({ root, entry: 'new' });
    const rebuild = { rematerialize: { operation: 'rebuild', entryId: 'old' } };
    expect([(await resolve()).profileId, (await resolve(rebuild)).profileId]).toEqual(['better', 'cure']);

    await retireEntry({ root, entry: 'old', reason: 'it leaks' });
    expect((await resolve(rebuild)).profileId).toBe('better');
    await expect(retireEntry({ root, entry: 'old', supersede })).rejects.toThrow('old is revoked');
    await expect(promoteEntry({ root, entry: 'old' })).rejects.toThrow('old is revoked');
    await expect(admitReceipt({ root, receipt: 'old.receipt' })).rejects.toThrow('was retired with old');
  });

  it('passes its replacement on to the entries that it replaced', async () => {
    const { root, builder, profile, resolve } = createFixture();
    builder.admit(profile, { id: 'first' });
    for (const id of ['second', 'third'])
      builder.admit(builder.addProfile({ id: `${id}-profile` }), { id, ...CANDIDATE });
    await builder.write();
    await retireEntry({ root, entry: 'first', replacement: 'second' });
    await retireEntry({ root, entry: 'second', replacement: 'third' });
    await promoteEntry({ root, entry: 'third' });
    expect((await resolve({ rematerialize: { operation: 'rebuild', entryId: 'first' } })).profileId).toBe(
      'third-profile',
    );
  });

  it('refuses a replacement for another identity', async () => {
    const { root, builder, profile } = createFixture();
    builder.admit(profile, { id: 'old' });
    builder.admit(builder.addProfile({ models: ['acme/beta'] }), { id: 'other' });
    await builder.write();
    await expect(retireEntry({ root, entry: 'old', replacement: 'other' })).rejects.toMatchObject({
      code: 'invalid-retirement',
    });
  });

  it('retires an entry whose receipt is stale', async () => {
    const { root, builder, profile, resolve } = createFixture();
    builder.admit(profile, { id: 'old' });
    await builder.write();
    builder.files.set('agents/demo/helper/settings.ts', 'export default () => ({ protocol: 1, edits: [] });');
    await builder.write();
    await retireEntry({ root, entry: 'old' });
    expect((await resolve()).code).toBe('revoked');
  });

  it('changes nothing else in a file with comments, a BOM and CRLF', async () => {
    const { root, builder, profile, readEntry } = createFixture();
    builder.admit(profile, { id: 'old' });
    await builder.write();
    const original = `\uFEFF# Reviewed.\n${readEntry('old').replace('active', 'active # for now')}`.replaceAll(
      '\n',
      '\r\n',
    );
    writeFileSync(join(root, getEntryPath('old')), original);
    expect(runModelfit(['retire', 'old', '--revoke', '--root', root]).stdout).toContain('revoked old');
    expect(readEntry('old')).toBe(original.replace('active', 'revoked'));
  });

  it.each([
    ['2020-01-01', /^warning: --until 2020-01-01T00:00:00.000Z has passed/],
    ['2999-01-01', /^$/],
  ])('warns only if the deadline %s has passed', async (until, expected) => {
    const { root, builder, profile } = createFixture();
    builder.admit(profile, { id: 'older' });
    await builder.write();
    const { status, stderr } = runModelfit(['retire', 'older', '--supersede', '--until', until, '--root', root]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.stringMatching(expected) });
  });

  it('requires --revoke or --until, and suggests an entry for a misspelt id', async () => {
    const { root, builder, profile } = createFixture();
    builder.admit(profile, { id: 'older' });
    await builder.write();
    expect(runModelfit(['retire', 'older', '--supersede', '--root', root]).status).toBe(2);
    await expect(retireEntry({ root, entry: 'oldre' })).rejects.toThrow('did you mean "older"?');
  });
});

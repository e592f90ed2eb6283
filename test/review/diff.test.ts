import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { computeRecordDigest } from '../../generator/util/json.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';
import { createIdentity, VALID_UNTIL } from '../support/documents.ts';
import { commitAll, runGit } from '../support/git.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

const GITIGNORE = readFileSync(getInstalledPath('.gitignore'));

/** Builds a catalog with one supported profile, and diffs its state after `prepare` with its state after `change`. */
async function diffAfter(change, prepare = (_) => {}) {
  const builder = new CatalogBuilder(createTempDirectory());
  const profile = builder.addProfile({ id: 'alpha' });
  const context = { builder, profile, ...builder.admit(profile, { id: 'entry' }) };
  prepare(context);
  const before = (await buildTestCatalog(builder)).directory;
  await change(context);
  const after = (await buildTestCatalog(builder)).directory;
  const runDiff = (...flags) => runModelfit(['diff', before, after, ...flags]);
  const result = runDiff('--json');
  const { changes } = result.json();
  return {
    runDiff,
    status: result.status,
    changes,
    summaries: changes.map(({ risk, summary }) => `${risk}: ${summary}`),
  };
}

const revoke = ({ entry }) => Object.assign(entry.spec, { eligibility: 'revoked', reason: 'leaks' });

it('finds nothing between equal catalogs', async () => {
  expect(await diffAfter(() => {})).toMatchObject({ status: 0, changes: [] });
});

it('puts a revocation and the route that loses its profile first, with the removed settings', async () => {
  const { status, summaries, changes } = await diffAfter((context) => {
    revoke(context);
    context.builder.addProfile({ id: 'another', models: ['acme/beta'] });
  });
  expect([status, ...summaries]).toEqual([
    0,
    'risky: route loses its profile',
    'risky: entry revoked',
    'other: profile added',
  ]);
  expect(changes[0].details).toEqual([
    'before: profile alpha',
    'after: refused (revoked)',
    'setting.settings.tokenField: "max_tokens" -> (unset)',
  ]);
});

it('ranks a promotion, a safeguard, new code and a receipt that CI cannot rerun as risky', async () => {
  const { summaries } = await diffAfter(({ builder }) => {
    builder.admit(builder.addProfile({ models: ['acme/beta'] }), { safeguards: ['tools'] });
    builder.files.set('agents/demo/helper/route.ts', 'export default () => ({ protocol: 1, edits: [] });');
  });
  expect(summaries).toEqual([
    "risky: changed helpers alter a route's native settings",
    'risky: code changed',
    'risky: receipt added that CI cannot rerun',
    'risky: entry promoted',
    "risky: new safeguard over users' values",
    'other: route gets another answer',
    'other: profile added',
  ]);
});

it.each([
  [{}, 'real-model (hosted endpoint)', VALID_UNTIL],
  [
    { endpoint: { kind: 'local', proxied: true, replies: 'script' }, validUntil: undefined },
    'scripted-replies (local endpoint)',
    'never',
  ],
])("shows a new receipt's objective, evidence, expiry and counts: %j", async (receiptSpec, evidence, expiry) => {
  const { changes } = await diffAfter(({ builder }) => {
    const profile = builder.addProfile({ id: 'beta', models: ['acme/beta'] });
    const identities = [createIdentity('acme/beta', { model: { id: 'acme/beta', revision: 'r1' } })];
    const limitations = [{ kind: 'scripted-replies', description: 'the replies were scripted' }];
    const [context] = builder.admit(profile, { identities, receipt: receiptSpec, limitations }).receipt.spec.contexts;
    const after = { passed: 3, failed: 0, unavailable: 0 };
    context.baselineRejection = { kind: 'rejected', status: 400, fields: ['store'] };
    context.scenarios = [
      { id: 'baseline-chat', before: { passed: 1, failed: 2, unavailable: 0 }, after },
      { id: 'tool-calls', before: { passed: 0, failed: 2, unavailable: 1 }, after },
    ];
  });
  expect(changes.find(({ kind }) => kind === 'receipt').details).toEqual([
    'objective of beta: the endpoint refuses the request',
    `evidence: ${evidence}, observed 2027-01-01T00:00:00Z`,
    `expires: ${expiry}`,
    expect.stringMatching(/^pass: demo: acme\/beta from hosted/),
    'trials before: 1 passed, 4 failed, 1 unavailable',
    'trials after: 6 passed, 0 failed, 0 unavailable',
  ]);
});

it.each([
  [
    'revoked entry made usable again',
    ({ entry }) => Object.assign(entry.spec, { eligibility: 'active', reason: undefined }),
  ],
  ['revoked entry deleted', ({ builder }) => builder.files.delete('agents/_catalog/support/demo/entry.yaml')],
  ['profile changed under the same id', ({ builder }) => builder.addProfile({ id: 'spare', models: ['acme/other'] })],
  [
    'receipt changed under the same id',
    ({ receipt, entry }) => {
      receipt.spec.provenance.commit = 'another';
      entry.spec.contexts[0].receipt.digest = computeRecordDigest(receipt);
    },
  ],
])('exits 1 on a %s', async (summary, change) => {
  const { status, summaries } = await diffAfter(change, (context) => {
    revoke(context);
    context.builder.addProfile({ id: 'spare', models: ['acme/spare'] });
  });
  expect([status, summaries[0]]).toEqual([1, `finding: ${summary}`]);
});

describe('changed helpers', () => {
  const editHelper = (builder, name, pattern, replacement) => {
    const file = `agents/demo/helper/${name}.ts`;
    builder.files.set(file, builder.files.get(file).replace(pattern, replacement));
  };

  it('are compared between revisions and working trees, route by route', async () => {
    const builder = new CatalogBuilder(createTempDirectory({ '.gitignore': GITIGNORE }));
    for (const id of ['alpha', 'beta']) builder.admit(builder.addProfile({ id, models: [`acme/${id}`] }), { id });
    commitAll((await builder.build()).root);
    const listHelperChanges = (newName) =>
      runModelfit(['diff', 'main', newName, '--root', builder.root, '--json'])
        .json()
        .changes.filter(({ summary }) => summary.startsWith('changed helpers'));

    runGit(builder.root, 'checkout', '-b', 'edited');
    editHelper(builder, 'route', /^/, '// A comment.\n');
    await builder.build();
    expect(listHelperChanges(builder.root)).toMatchObject([
      { risk: 'other', subject: 'demo', details: ['compared 2 admitted routes'] },
    ]);

    editHelper(builder, 'route', 'model: model.id', "model: model.id.replace('beta', 'gamma')");
    commitAll((await builder.build()).root);
    expect(listHelperChanges('edited')).toMatchObject([
      {
        risk: 'risky',
        subject: expect.stringContaining('acme/beta'),
        details: ['config provider.model: "acme/beta" -> "acme/gamma"'],
      },
    ]);
  });

  it('run without file access, and their failure is reported', async () => {
    const markerFile = join(createTempDirectory(), 'marker');
    const { changes } = await diffAfter(({ builder }) => {
      const statement = `import { writeFileSync } from 'node:fs'; writeFileSync(${JSON.stringify(markerFile)}, '');`;
      editHelper(builder, 'route', /^/, statement);
    });
    expect(existsSync(markerFile)).toBe(false);
    expect(changes[0]).toMatchObject({
      risk: 'risky',
      summary: 'changed helpers could not be compared',
      details: [expect.stringContaining('demo/helper/route.ts failed')],
    });
  });
});

it("keeps authors' text inert in Markdown, and the comment within its size limit", async () => {
  const { runDiff } = await diffAfter(({ builder, entry }) => {
    entry.spec.limitations = [{ kind: 'other', description: '`` @team <img src=x>\n# [a](b)' }];
    const settings = Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`key${index}`, 'word '.repeat(50)]));
    for (let index = 0; index < 20; index++)
      builder.addProfile({ id: `bulk-${index}`, packageId: 'other', input: { settings } });
    builder.addPackage('other');
  });
  const { stdout } = runDiff('--format', 'markdown');
  expect(stdout).toMatch(/^ {2}- ``` limitations\S+ \(unset\) -> "`` @team <img src=x>\\n# \[a\]\(b\)" ```$/m);
  expect(stdout).toMatch(/\d+ more: the text format/);
  expect(stdout.length).toBeLessThan(65_536);
});

it('merges two branches for different models into the same files as a rebuild, and reads git revisions', async () => {
  const root = createTempDirectory({ '.gitignore': GITIGNORE });
  const commitProfiles = async (...ids) => {
    const builder = new CatalogBuilder(root);
    for (const id of ids) builder.admit(builder.addProfile({ id, models: [`acme/${id}`] }), { id });
    await builder.build();
    commitAll(root);
  };
  await commitProfiles('base');
  for (const id of ['left', 'right']) {
    runGit(root, 'checkout', '-b', id, 'main');
    await commitProfiles('base', id);
    const touched = runGit(root, 'diff', '--name-only', 'main').trim().split('\n');
    expect(touched.filter((path) => !path.includes(id))).toEqual([]);
  }
  runGit(root, 'merge', '--no-edit', 'left');
  expect(runModelfit(['build', '--check', '--root', root]).status).toBe(0);
  expect(runGit(root, 'ls-files', '*left.receipt*')).toMatch(/^agents\/demo\/optimizations\/qualifications\/\S+\n$/);

  const listChanges = (...names) => runModelfit(['diff', ...names, '--root', root, '--json']).json().changes;
  const changes = listChanges('main', 'HEAD');
  const listSubjects = (kind) => changes.filter((change) => change.kind === kind).map(({ subject }) => subject);
  expect(listSubjects('profile')).toEqual(['left', 'right']);
  expect(listSubjects('receipt')).toEqual(['left.receipt', 'right.receipt']);
  expect(changes.find(({ kind }) => kind === 'route').details).toContain('after: profile left');
  // The working tree has no compiled copy of the merged branch's receipt.
  expect(listChanges('HEAD', root)).toEqual([]);
  expect(runModelfit(['diff', 'main', 'nowhere', '--root', root])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('"nowhere" is neither'),
  });
});

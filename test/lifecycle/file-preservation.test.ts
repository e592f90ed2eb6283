import {
  chmodSync,
  chownSync,
  globSync,
  linkSync,
  lstatSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { apply, clone, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { buildTestCatalog, CONFIG, createDemoHome } from '../support/sandbox.ts';

const [FIRST, SECOND] = [createIdentity('acme/first'), createIdentity('acme/second')];
const bundleParent = createTempDirectory();
// The tests that drop root's privileges must still read the bundle.
chmodSync(bundleParent, 0o755);
const catalog = await buildTestCatalog(new CatalogBuilder(createTempDirectory()), {
  outDir: join(bundleParent, 'bundle'),
});
const readConfigText = (home) => readFileSync(join(home, CONFIG), 'utf8');

test('unapply restores the bytes after several switches, and the state never contains the secret', async () => {
  const text = "{\n  provider: {\n    model: { // why\n      v: 4.10,\n    },\n    key: '\\u0068unter2',\n  },\n}";
  const home = createDemoHome(text);
  for (const identity of [FIRST, SECOND, FIRST]) {
    await apply({ catalog, home, identity, apiKeyEnv: 'ACME_KEY' });
    expect(readFileSync(join(home, '.modelfit/state.json'), 'utf8')).not.toContain('unter2');
  }
  await unapply({ home });
  expect([readConfigText(home), globSync('.demo/*', { cwd: home })]).toEqual([text, [CONFIG]]);
});

test.each(Object.entries({ restore, clone }))(
  '%s copies an integer that differs only beyond double precision',
  async (_name, operation) => {
    const [home, from] = [
      createDemoHome('{ channel: 1234567890123456788 }'),
      createDemoHome('{ channel: 1234567890123456789 }'),
    ];
    for (const directory of [home, from]) await apply({ catalog, home: directory, identity: FIRST });
    await operation({ catalog, home, from });
    expect(readConfigText(home)).toContain('channel: 1234567890123456789,');
  },
);

test('a symbolic link remains one, and its target is edited', async () => {
  const home = createDemoHome('{}');
  renameSync(join(home, CONFIG), join(home, 'target.json'));
  symlinkSync('../target.json', join(home, CONFIG));
  await apply({ catalog, home, identity: FIRST });
  expect(lstatSync(join(home, CONFIG)).isSymbolicLink()).toBe(true);
  expect(readFileSync(join(home, 'target.json'), 'utf8')).toContain('acme/first');
});

test('a file with hard links is refused before any effect', async () => {
  const home = createDemoHome('{}');
  linkSync(join(home, CONFIG), join(home, 'link.json'));
  await expect(apply({ catalog, home, identity: FIRST })).rejects.toThrow('it has 2 hard links');
  expect([readConfigText(home), (await status({ catalog, home })).summary]).toEqual(['{}', 'not-applied']);
});

// Only root can create files of other users and groups, and then take a user's identity.
describe.runIf(process.geteuid?.() === 0)('as a user other than root', () => {
  const [USER, PRIMARY_GROUP, SECONDARY_GROUP, OTHER_ID] = [61_000, 61_001, 61_002, 61_003];

  async function applyAsUser({ uid, gid }) {
    const home = createDemoHome('{}');
    await apply({ catalog, home, identity: FIRST });
    for (const path of ['', ...globSync(['.*', '.*/*'], { cwd: home })])
      chownSync(join(home, path), USER, PRIMARY_GROUP);
    writeFileSync(join(home, CONFIG), '{}');
    chownSync(join(home, CONFIG), uid, gid);
    chmodSync(join(home, CONFIG), 0o640);
    const rootGroups = process.getgroups();
    process.setgroups([SECONDARY_GROUP]);
    process.setegid(PRIMARY_GROUP);
    process.seteuid(USER);
    try {
      return { home, error: await apply({ catalog, home, identity: SECOND }).then(() => undefined, String) };
    } finally {
      process.seteuid(0);
      process.setegid(0);
      process.setgroups(rootGroups);
    }
  }

  test('a write keeps a secondary group and the mode', async () => {
    const { home, error } = await applyAsUser({ uid: USER, gid: SECONDARY_GROUP });
    expect(error).toBeUndefined();
    expect(readConfigText(home)).toContain('acme/second');
    expect(statSync(join(home, CONFIG))).toMatchObject({ uid: USER, gid: SECONDARY_GROUP, mode: 0o100640 });
  });

  test.each([
    [{ uid: USER, gid: OTHER_ID }, 'its group would change'],
    [{ uid: OTHER_ID, gid: SECONDARY_GROUP }, 'its owner would change'],
  ])('a file of %o is refused before any effect', async (owner, message) => {
    const { home, error } = await applyAsUser(owner);
    expect(error).toContain(message);
    expect([readConfigText(home), (await status({ catalog, home })).summary]).toEqual(['{}', 'drifted']);
  });
});

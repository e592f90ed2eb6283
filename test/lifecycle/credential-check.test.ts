import { describe, expect, it } from 'vitest';
import { apply, clone, rebuild, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { createTempDirectory } from '../support/cli.ts';
import { CONFIG, createDemoHome, matchError, readAgentFiles, readConfigData } from '../support/sandbox.ts';
import { buildLayeredCatalog, createRoute, VENDOR_URL } from './layered-package.ts';

const catalog = await buildLayeredCatalog();
const [URL_A, URL_B] = ['https://a.example/v1', 'https://b.example/v1'];
const VENDOR_ROUTE = createRoute('vendor', VENDOR_URL);

async function expectExposure(home, run, expectedMessage) {
  const before = readAgentFiles(home);
  const error = await run().catch((thrown) => thrown);
  expect(error).toMatchObject(matchError('credential-exposure', expectedMessage));
  expect(error.message).not.toContain('literal');
  expect(readAgentFiles(home)).toEqual(before);
}

describe('apply', () => {
  it.each([
    ['a literal key', { url: URL_A, key: 'literal' }, undefined, 'providers.acme.key'],
    ['a key that a variable holds', { url: URL_A, key: '$OLD_KEY' }, undefined, 'OLD_KEY'],
    ['a key that is only in the environment', undefined, undefined, 'VENDOR_KEY'],
    [
      'the new key, for a model with its own URL',
      { url: URL_A, models: [{ url: URL_A }] },
      'NEW_KEY',
      'https://a.example. Remove that credential or that URL',
    ],
  ])('refuses to send %s to another origin', async (_, acme, apiKeyEnv, expectedMessage) => {
    const home = createDemoHome({ providers: { acme } });
    const identity = createRoute('acme', URL_B);
    await expectExposure(home, () => apply({ catalog, home, identity, apiKeyEnv }), expectedMessage);
  });

  it("sends the named key to the plan's origin, and does not carry it to the next one", async () => {
    const home = createDemoHome({ providers: { acme: { url: URL_A, key: 'literal' } } });
    await apply({ catalog, home, identity: createRoute('acme', URL_B), apiKeyEnv: 'NEW_KEY' });
    expect(readConfigData(home).providers.acme).toEqual({ url: URL_B, key: '$NEW_KEY' });
    await apply({ catalog, home, identity: createRoute('acme', URL_A) });
    expect(readConfigData(home).providers.acme).toEqual({ url: URL_A, key: 'literal' });
  });

  it("sends a vendor's variable to that vendor, unless it was in use for another origin", async () => {
    const explicit = { explicitUrls: true };
    expect((await apply({ catalog, home: createDemoHome(explicit), identity: VENDOR_ROUTE })).changedFiles).toEqual([
      CONFIG,
    ]);
    const home = createDemoHome({ ...explicit, providers: { vendor: { url: URL_A } } });
    await expectExposure(home, () => apply({ catalog, home, identity: VENDOR_ROUTE }), 'VENDOR_KEY');
  });

  it("accepts a built-in provider's key when its URL is written out, and unapply removes that URL again", async () => {
    const home = createDemoHome({ explicitUrls: true, providers: { vendor: { key: 'literal' } } });
    const before = readAgentFiles(home);
    await apply({ catalog, home, identity: VENDOR_ROUTE });
    await rebuild({ catalog, home });
    expect(readConfigData(home).providers.vendor).toEqual({ key: 'literal', url: VENDOR_URL });
    await unapply({ home });
    expect(readAgentFiles(home)).toEqual(before);
  });
});

describe.each([
  ['restore', restore],
  ['clone', clone],
])('%s', (_, mergeBackup) => {
  async function createBackup(config, dotenv = '') {
    const home = createTempDirectory({ [CONFIG]: JSON.stringify(config), '.demo/.env': dotenv });
    await apply({ catalog, home, identity: VENDOR_ROUTE });
    return home;
  }

  it("refuses to pair the home's key with the backup's URL, outside the route too", async () => {
    const from = await createBackup({ delegation: { url: URL_A } });
    const home = createDemoHome({ delegation: { url: URL_B, key: 'literal' } });
    await expectExposure(home, () => mergeBackup({ catalog, home, from }), /delegation\.key.*in the backup/);
  });

  it('refuses when the backup used the same variable for another key', async () => {
    const from = await createBackup({ delegation: { url: URL_A, key: '$KEY' } }, 'KEY=literal-a');
    const config = JSON.stringify({ delegation: { url: URL_B, key: '$KEY' } });
    const home = createTempDirectory({ [CONFIG]: config, '.demo/.env': 'KEY=literal-b' });
    await expectExposure(home, () => mergeBackup({ catalog, home, from }), 'the variable KEY');
  });

  it("takes the backup's key together with its URL", async () => {
    const delegation = { url: URL_A, key: 'literal-a' };
    const home = createDemoHome({ delegation: { url: URL_B, key: 'literal-b' } });
    await mergeBackup({ catalog, home, from: await createBackup({ delegation }) });
    expect(readConfigData(home).delegation).toEqual(delegation);
  });
});

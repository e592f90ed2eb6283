import { chmodSync, existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { apply, rebuild, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { readFilesRecursively } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import {
  ALPHA,
  BETA,
  buildTestCatalog,
  CONFIG,
  copyDirectory,
  createDemoBuilder,
  createDemoHome,
  editConfig,
  matchError,
  PLAIN,
  readAgentFiles,
  readConfigData,
} from '../support/sandbox.ts';

const catalog = await buildTestCatalog(createDemoBuilder().builder);
const SECRET = 'sk-0123456789abcdef0123456789';

describe("the user's file", () => {
  const HAND_WRITTEN = "\uFEFF// mine\r\n{\r\n  theme: 'dark', // at night\r\n  provider: { model: 'old' },\r\n}\r\n";

  it('keeps its comments, mode and other keys, and is restored exactly by unapply', async () => {
    const home = createDemoHome(HAND_WRITTEN);
    chmodSync(join(home, CONFIG), 0o640);
    await apply({ catalog, home, identity: ALPHA });
    expect(readAgentFiles(home)[CONFIG]).toContain("\uFEFF// mine\r\n{\r\n  theme: 'dark', // at night\r\n");
    expect(readConfigData(home)).toMatchObject({
      provider: { model: 'acme/alpha' },
      settings: { tokenField: 'max_tokens' },
    });
    expect(statSync(join(home, CONFIG)).mode & 0o777).toBe(0o640);
    await unapply({ catalog, home });
    expect(readAgentFiles(home)).toEqual({ [CONFIG]: HAND_WRITTEN });
  });

  it('and the state are unchanged by a second apply', async () => {
    const home = createDemoHome(HAND_WRITTEN);
    await apply({ catalog, home, identity: ALPHA });
    const first = readFilesRecursively(home);
    expect(await apply({ catalog, home, identity: ALPHA })).toMatchObject({ operation: 'reapply', changedFiles: [] });
    expect(readFilesRecursively(home)).toEqual(first);
  });

  it('is left untouched when it cannot be read', async () => {
    const home = createDemoHome('{\n  theme: ,\n}');
    await expect(apply({ catalog, home, identity: ALPHA })).rejects.toMatchObject(matchError('syntax', `${CONFIG}:2:`));
    expect(readFilesRecursively(home)).toEqual({ [CONFIG]: '{\n  theme: ,\n}' });
  });

  it('is unchanged by a dry run, which returns a diff', async () => {
    const home = createDemoHome({ provider: { model: 'old' } });
    const before = readFilesRecursively(home);
    const { diff } = await apply({ catalog, home, identity: ALPHA, dryRun: true });
    expect(diff).toContain('- provider.model = "old"\n+ provider.model = "acme/alpha"');
    expect(readFilesRecursively(home)).toEqual(before);
    expect(existsSync(join(home, '.modelfit'))).toBe(false);
  });
});

describe('precedence', () => {
  it('narrows a more permissive value under a declared safeguard, reports it, and restores it', async () => {
    const home = createDemoHome({ settings: { tools: 'all' } });
    expect((await apply({ catalog, home, identity: ALPHA })).decisions).toMatchObject([
      { key: 'settings.tools', outcome: 'narrowed' },
    ]);
    expect(readConfigData(home).settings.tools).toBe('some');
    await apply({ catalog, home, identity: PLAIN });
    expect(readConfigData(home).settings).toEqual({ tools: 'all' });
  });

  it.each([
    ['none', ['yielded']],
    ['some', []],
  ])("keeps the user's %s, through a switch too", async (tools, outcomes) => {
    const home = createDemoHome({ settings: { tools } });
    expect((await apply({ catalog, home, identity: ALPHA })).decisions.map(({ outcome }) => outcome)).toEqual(outcomes);
    expect(readConfigData(home).settings.tools).toBe(tools);
    await apply({ catalog, home, identity: PLAIN });
    expect(readConfigData(home).settings).toEqual({ tools });
  });

  it.each([
    ['a safeguard that the entry does not declare', BETA, { tools: 'all' }],
    ['a key that is no safeguard', ALPHA, { tokenField: 'mine' }],
  ])('refuses a conflict on %s, before any effect', async (_, identity, settings) => {
    const home = createDemoHome({ settings });
    const before = readFilesRecursively(home);
    await expect(apply({ catalog, home, identity })).rejects.toMatchObject({ code: 'user-conflict' });
    expect(readFilesRecursively(home)).toEqual(before);
  });
});

describe('credentials', () => {
  const provider = { url: 'https://other.example/v1', key: SECRET };

  it('never go to another origin', async () => {
    const home = createDemoHome({ provider });
    await expect(apply({ catalog, home, identity: ALPHA })).rejects.toMatchObject(
      matchError('credential-exposure', '--api-key-env'),
    );
    expect(readConfigData(home)).toEqual({ provider });
  });

  it('stay out of the state and the diff when a new key overwrites them, and are restored', async () => {
    const home = createDemoHome({ provider });
    const result = await apply({ catalog, home, identity: ALPHA, apiKeyEnv: 'NEW_KEY' });
    expect(readConfigData(home).provider.key).toBe('$NEW_KEY');
    expect(
      JSON.stringify([result, readFilesRecursively(join(home, '.modelfit')), await status({ catalog, home })]),
    ).not.toContain(SECRET);
    await unapply({ catalog, home });
    expect(readAgentFiles(home)).toEqual(readAgentFiles(createDemoHome({ provider })));
  });

  const SUPERSEDED = `${CONFIG}.modelfit-superseded`;

  it('are saved, not restored, when the user has changed the endpoint', async () => {
    const home = createDemoHome({ provider });
    await apply({ catalog, home, identity: ALPHA, apiKeyEnv: 'NEW_KEY' });
    const url = `${readConfigData(home).provider.url}/v2`;
    editConfig(home, ['provider', 'url'], url);
    const { decisions } = await unapply({ catalog, home });
    expect(readConfigData(home).provider).toEqual({ url, key: '$NEW_KEY' });
    expect(readAgentFiles(home)[SUPERSEDED]).toContain(SECRET);
    expect(decisions).toMatchObject([{ key: 'provider.key', reason: expect.stringContaining(SUPERSEDED) }]);
  });

  it.each([
    ['nothing', () => {}],
    ['a rebuild', (home) => rebuild({ catalog, home })],
    ['a switch', (home) => apply({ catalog, home, identity: PLAIN, apiKeyEnv: 'THIRD_KEY' })],
    ['a restore', (home) => restore({ catalog, home, from: copyDirectory(home) })],
  ])('stay with the endpoint for which they were typed, through %s', async (_, between) => {
    const home = createDemoHome({ provider });
    await apply({ catalog, home, identity: ALPHA, apiKeyEnv: 'NEW_KEY' });
    const { url } = readConfigData(home).provider;
    editConfig(home, ['provider', 'key'], 'typed-by-hand');
    await between(home);
    await unapply({ catalog, home });
    expect(readConfigData(home).provider).toEqual({ url, key: 'typed-by-hand' });
    expect(readAgentFiles(home)[SUPERSEDED]).toContain(SECRET);
    expect(statSync(join(home, SUPERSEDED)).mode & 0o777).toBe(0o600);
  });

  it('are reported when the file that held them is missing', async () => {
    const home = createDemoHome({ provider });
    await apply({ catalog, home, identity: ALPHA, apiKeyEnv: 'NEW_KEY' });
    rmSync(join(home, `${CONFIG}.modelfit-held`));
    expect((await unapply({ catalog, home })).decisions).toMatchObject([
      { reason: expect.stringContaining('is missing') },
    ]);
  });

  it('are not taken for the name of a variable', async () => {
    const error = await apply({ catalog, home: createDemoHome(), identity: ALPHA, apiKeyEnv: SECRET }).catch(
      (thrown) => thrown,
    );
    expect(error.code).toBe('usage');
    expect(error.message).not.toContain(SECRET);
  });
});

describe('a route with no supported entry', () => {
  const localRoute = { operatorProviderId: 'local', endpoint: { url: 'http://127.0.0.1:8000/v1' } };

  it('is refused where a profile applies, unless the operator waives it, which status then reports', async () => {
    const [home, identity] = [createDemoHome(), createIdentity('acme/alpha', localRoute)];
    await expect(apply({ catalog, home, identity })).rejects.toMatchObject(
      matchError('profile-required', 'modelfit qualify'),
    );
    expect(readFilesRecursively(home)).toEqual({});
    await apply({ catalog, home, identity, allowUnqualified: true });
    expect(readConfigData(home)).not.toHaveProperty('settings');
    expect(await status({ catalog, home })).toMatchObject({
      plan: { skippedProfiles: ['alpha'] },
      eligibility: { verdict: 'unqualified' },
    });
  });

  it('is set where nothing applies', async () => {
    const home = createDemoHome();
    await apply({ catalog, home, identity: createIdentity('acme/unknown', localRoute) });
    expect(readConfigData(home)).toEqual({
      provider: { model: 'acme/unknown', url: localRoute.endpoint.url, api: 'openai-completions' },
    });
  });
});

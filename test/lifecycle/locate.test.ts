// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are variable references in a config.
import { chownSync, mkdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { identify } from '../../runtime/lifecycle/identify.ts';
import { apply, rebuild, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory, readFilesRecursively } from '../support/cli.ts';
import {
  buildTestCatalog,
  CONFIG,
  copyDirectory,
  createDemoHome,
  matchError,
  readAgentFiles,
  readConfigData,
} from '../support/sandbox.ts';
import { createLayeredBuilder, createRoute, VENDOR_URL } from './layered-package.ts';

const builder = createLayeredBuilder();
builder.addPackage('other').spec.files.config.path = '.other/config.json';
const catalog = await buildTestCatalog(builder);
const identity = createRoute('vendor', VENDOR_URL);
const isRoot = process.getuid?.() === 0;

describe('the location of a config', () => {
  it.each([
    ['a pointer file', { '.demo/active': 'work\n', [CONFIG]: '{ broken' }, '.demo/profiles/work/config.json'],
    ['a fallback name', { '.demo/legacy.json': '{}' }, '.demo/legacy.json'],
    ['a variable in a dotenv file', { '.demo/.env': 'DEMO_CONFIG=moved.json\n' }, 'moved.json'],
  ])('follows %s, and is recorded', async (_, files, expectedPath) => {
    const home = createTempDirectory(files);
    expect((await apply({ catalog, home, identity })).changedFiles).toEqual([expectedPath]);
    const { layout } = JSON.parse(readFileSync(join(home, '.modelfit/state.json'), 'utf8')).agents.demo;
    expect(layout.files.config.path).toBe(expectedPath);
    await unapply({ home });
    expect(readAgentFiles(home)).toEqual(files);
  });

  it("follows a variable out of the home if it is the environment's own home", async () => {
    const [home, external] = [createDemoHome(), createTempDirectory({ 'config.json': '{}' })];
    const options = { catalog, home, environment: { HOME: home, DEMO_DIR: external } };
    expect((await apply({ ...options, identity })).changedFiles).toEqual([join(external, 'config.json')]);
    expect((await status(options)).summary).toBe('converged');
    await expect(unapply({ home: copyDirectory(home) })).rejects.toMatchObject(matchError('home-invalid', external));
    await unapply({ home, environment: { HOME: home } });
    expect(readFilesRecursively(external)).toEqual({ 'config.json': '{}' });
  });

  it("never follows the caller's variable out of another home", async () => {
    const [home, callerHome] = [createDemoHome(), createTempDirectory({ 'config.json': '{}' })];
    const environment = { HOME: callerHome, DEMO_DIR: callerHome };
    expect((await apply({ catalog, home, identity, environment })).changedFiles).toEqual([CONFIG]);
    expect(readFilesRecursively(callerHome)).toEqual({ 'config.json': '{}' });
  });

  it('never follows a dotenv file out of another home', async () => {
    const external = createTempDirectory({ 'config.json': '{}' });
    const home = createTempDirectory({ '.demo/.env': `DEMO_CONFIG=${external}/config.json\n` });
    await expect(apply({ catalog, home, identity })).rejects.toMatchObject(matchError('home-invalid', `HOME=${home}`));
    expect(readFilesRecursively(external)).toEqual({ 'config.json': '{}' });
  });

  it('follows a variable that points into another home, and remembers it for that home and its backups', async () => {
    const home = createTempDirectory({ 'custom/config.json': '{ "theme": "dark" }' });
    await apply({ catalog, home, identity, environment: { DEMO_DIR: join(home, 'custom') } });
    expect((await status({ catalog, home })).summary).toBe('converged');
    const from = copyDirectory(home);
    writeFileSync(join(home, 'custom/config.json'), '{}');
    await restore({ catalog, home, from });
    expect(readConfigData(home, 'custom/config.json')).toMatchObject({ theme: 'dark', model: 'plain' });
  });

  it('is drift once it changes, and a rebuild moves the edits', async () => {
    const home = createDemoHome('{}');
    await apply({ catalog, home, identity });
    writeFileSync(join(home, '.demo/active'), 'work');
    const { summary, observed } = await status({ catalog, home });
    expect(summary).toBe('drifted');
    expect(observed.find(({ observer }) => observer === 'plan').detail).toContain('.demo/profiles/work/config.json');
    await rebuild({ catalog, home });
    expect(readAgentFiles(home)[CONFIG]).toBe('{}');
    expect((await status({ catalog, home })).summary).toBe('converged');
    await unapply({ home });
    expect(readAgentFiles(home)).toEqual({ [CONFIG]: '{}', '.demo/active': 'work' });
  });

  it('keeps the record of a config that the user has moved', async () => {
    const home = createDemoHome('{ "model": "mine" }');
    await apply({ catalog, home, identity });
    renameSync(join(home, '.demo'), join(home, 'moved'));
    await rebuild({ catalog, home, environment: { HOME: home, DEMO_DIR: join(home, 'moved') } });
    await unapply({ home });
    expect(readAgentFiles(home)).toEqual({ 'moved/config.json': '{ "model": "mine" }' });
  });
});

describe('a config directory that is a link out of the home', () => {
  function createLinkedHome() {
    const [home, volume] = [createDemoHome(), createTempDirectory({ 'config.json': '{}' })];
    symlinkSync(volume, join(home, '.demo'));
    return { home, volume };
  }

  it("is followed for the home's owner", async () => {
    const { home, volume } = createLinkedHome();
    await apply({ catalog, home, identity });
    expect(readConfigData(volume, 'config.json').model).toBe('plain');
    await unapply({ home });
    expect(readFilesRecursively(volume)).toEqual({ 'config.json': '{}' });
  });

  it.runIf(isRoot)('is refused for root on the home of another user, whatever HOME is', async () => {
    const { home, volume } = createLinkedHome();
    chownSync(home, 1234, 1234);
    await expect(apply({ catalog, home, identity, environment: { HOME: home } })).rejects.toMatchObject(
      matchError('home-invalid', 'uid 1234'),
    );
    expect(readFilesRecursively(volume)).toEqual({ 'config.json': '{}' });
  });
});

describe('identify', () => {
  const createConfig = (url) => ({ provider: 'acme', model: 'plain', providers: { acme: { url } } });

  it("is not stopped by another agent's unreadable files, and reports them if there is no other agent", async () => {
    const home = createDemoHome();
    symlinkSync(join(home, 'missing'), join(home, '.other'));
    await expect(identify({ catalog, home })).rejects.toMatchObject(matchError('home-invalid', 'broken link'));
    mkdirSync(join(home, '.demo'));
    writeFileSync(join(home, CONFIG), '{}');
    expect((await identify({ catalog, home })).identity.agentRuntime.packageId).toBe('demo');
  });

  it('expands a variable reference, which apply then leaves in the file', async () => {
    const [url, home] = ['https://acme.example/v1', createDemoHome(createConfig('${ACME_ENDPOINT}'))];
    const options = { catalog, home, environment: { ACME_ENDPOINT: url } };
    expect((await identify(options)).identity.inference.endpoint.url).toBe(url);
    expect((await apply({ ...options, identity: createRoute('acme', url) })).changedFiles).toEqual([]);
  });

  it.each([
    [createConfig('${UNSET}'), { field: 'inference.endpoint.url', hint: 'set the variable' }],
    [{ provider: 'cloud' }, { field: 'inference.api', hint: 'unsupported API: cloud signs its requests' }],
  ])('explains a value that it cannot give', async (config, expected) => {
    expect((await identify({ catalog, home: createDemoHome(config) })).unknown).toContainEqual(expected);
  });
});

describe('a helper', () => {
  it('receives the inputs and the declared variables, and no secret', async () => {
    const home = createTempDirectory({
      [CONFIG]: JSON.stringify({
        echo: true,
        env: { CONFIG_URL: 'https://config.example', CONFIG_VALUE: 'secret-1' },
        providers: { $include: 'included.json', acme: { url: '${ENDPOINT}', key: '${LOGIN}', key_env: 'ACME_KEY' } },
      }),
      'included.json': '{ "local": { "key": "secret-2" } }',
      '.demo/.env': '\uFEFFexport FILE_URL="https://file.example"\r\nLOGIN=secret-3\r\n',
    });
    const visible = { DEMO_MODE: 'fast', ENDPOINT: 'https://acme.example', EMPTY: '' };
    const hidden = { LOGIN: 'secret-4', NOT_A_URL: 'secret-5', USER_INFO_URL: 'https://user:secret-6@host.example' };
    const options = { catalog, home, environment: { ...visible, ...hidden } };
    await apply({ ...options, identity });

    const [claim] = (await status(options)).claims;
    expect(claim).not.toContain('secret-');
    expect(JSON.parse(claim)).toMatchObject({
      environment: { ...visible, LOGIN: '[redacted]' },
      documents: {
        config: {
          env: { CONFIG_URL: 'https://config.example' },
          providers: { acme: { key: '${LOGIN}', key_env: 'ACME_KEY' } },
        },
        included: { local: { key: '[redacted]' } },
        dotenv: { FILE_URL: 'https://file.example', LOGIN: '[redacted]' },
      },
    });
  });

  it('can report that saved conversations pin the previous model', async () => {
    const home = createDemoHome({ model: 'first' });
    const applyModel = async (modelId) =>
      (await apply({ catalog, home, identity: createRoute('vendor', VENDOR_URL, modelId) })).notices;
    mkdirSync(join(home, '.demo/sessions'));
    expect(await applyModel('second')).toEqual([]);
    writeFileSync(join(home, '.demo/sessions/1.jsonl'), '');
    expect(await applyModel('third')).toEqual(['saved sessions use second']);
    expect(await applyModel('third')).toEqual([]);
  });
});

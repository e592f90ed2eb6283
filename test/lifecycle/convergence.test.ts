import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { describeStatus } from '../../runtime/cli/lifecycle-output.ts';
import { findInstalledAgent } from '../../runtime/lifecycle/installed-agent.ts';
import { apply, rebuild, restart, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';
import { createPackDocument } from '../support/documents.ts';
import {
  buildTestCatalog,
  CONFIG,
  createDemoHome,
  editConfig,
  matchError,
  readAgentFiles,
  readConfigData,
} from '../support/sandbox.ts';
import { buildLayeredCatalog, createLayeredBuilder, createRoute, PLUGIN_ROUTE, VENDOR_URL } from './layered-package.ts';

const catalog = await buildLayeredCatalog();
const releaseCatalog = await buildLayeredCatalog({ signing: createEphemeralSigning({ sequence: 1 }) });

async function applyPluginRoute(overrides = {}) {
  const options = { catalog, home: createDemoHome('{}'), environment: {}, ...overrides };
  const { notices } = await apply({ ...options, identity: PLUGIN_ROUTE, apiKeyEnv: 'KEY' });
  return { options, notices, pluginFile: join(readConfigData(options.home).settings.plugin, 'site/plugin.txt') };
}

async function expectDrift(options, expectedMessage) {
  expect((await status(options)).summary).toBe('drifted');
  await expect(restart(options)).rejects.toMatchObject(matchError('not-converged', expectedMessage));
}

/** Returns the PATH of a prefix that has `files` and, if `target` is given, a link to it as bin/demo-agent. */
function createInstallation(files, target?: string) {
  const prefix = createTempDirectory(files);
  mkdirSync(join(prefix, 'bin'), { recursive: true });
  if (target) symlinkSync(join(prefix, target), join(prefix, 'bin/demo-agent'));
  return { PATH: `/nonexistent:${prefix}/bin` };
}

describe('status and restart', () => {
  it.each([
    ['a setting that disables the plugin', ({ home }) => editConfig(home, ['pluginsDisabled'], true), 'disabled'],
    ['a dotenv file', ({ home }) => writeFileSync(join(home, '.demo/.env'), 'DEMO_URL=https://a.example'), 'DEMO_URL'],
    ['a variable', ({ environment }) => Object.assign(environment, { DEMO_URL: 'https://a.example' }), 'DEMO_URL'],
  ])('report the refusal that %s now causes', async (_, changeSetup, expectedMessage) => {
    const { options } = await applyPluginRoute();
    expect((await status(options)).summary).toBe('converged');
    changeSetup(options);
    await expectDrift(options, expectedMessage);
  });

  it('report a change to a route that needed no edit', async () => {
    const options = { catalog, home: createDemoHome({ provider: 'vendor', model: 'plain' }) };
    expect((await apply({ ...options, identity: createRoute('vendor', VENDOR_URL) })).changedFiles).toEqual([]);
    expect((await status(options)).summary).toBe('converged');
    editConfig(options.home, ['model'], 'another');
    await expectDrift(options, 'differs at model');
  });

  it.each([
    ['changed', (file) => writeFileSync(file, 'changed\n')],
    ['deleted', (file) => rmSync(dirname(file), { recursive: true })],
  ])('report a plugin that was %s, which rebuild repairs', async (_, damagePlugin) => {
    const { options, pluginFile } = await applyPluginRoute();
    damagePlugin(pluginFile);
    await expectDrift(options, 'site/plugin.txt');
    await rebuild(options);
    expect(readFileSync(pluginFile, 'utf8')).toBe('sealed\n');
    expect((await status(options)).summary).toBe('converged');
  });
});

describe('a plugin', () => {
  it('outlives a development catalog, and unapply removes it without one', async () => {
    const { options, pluginFile } = await applyPluginRoute({ catalog: await buildLayeredCatalog() });
    const { home } = options;
    rmSync(options.catalog.directory, { recursive: true });
    expect(pluginFile.slice(home.length)).toMatch(/^\/\.modelfit\/artifacts\/[0-9a-f]{64}\/plugin\//);
    expect(readFileSync(pluginFile, 'utf8')).toBe('sealed\n');

    expect(runModelfit(['unapply', '--home', home], { cwd: home })).toMatchObject({ status: 0, stderr: '' });
    expect(readAgentFiles(home)).toEqual({ [CONFIG]: '{}' });
    expect(existsSync(join(home, '.modelfit/artifacts'))).toBe(false);
  });

  it('loads from a release bundle, where a change to it is drift', async () => {
    const { options, pluginFile } = await applyPluginRoute({ catalog: releaseCatalog });
    expect(pluginFile).toBe(join(releaseCatalog.directory, 'lib/packages/demo/artifacts/plugin/site/plugin.txt'));
    rmSync(pluginFile);
    await expectDrift(options, 'site/plugin.txt');
    await unapply({ home: options.home });
  });
});

it('a prompt file is installed under the home for a development catalog, and verified', async () => {
  const builder = createLayeredBuilder();
  const helper = `export default ({ input }) =>
    ({ protocol: 1, edits: [{ file: 'config', path: ['prompt'], value: input.selected.prompt.file }] });`;
  const pack = createPackDocument('demo/base', { common: { systemPrompt: { text: 'Be brief.' } } });
  builder.files.get('agents/demo/manifest.yaml').spec.agentProfiles = {
    helper: 'helper/prompt.ts',
    owns: { config: ['prompt'] },
  };
  builder.files.set('agents/demo/helper/prompt.ts', helper);
  builder.files.set('agents/demo/agent-profiles/base/profile.yaml', pack);
  const options = { catalog: await buildTestCatalog(builder), home: createDemoHome() };
  const choices = { agents: { defaults: { agentProfileId: 'demo/base' } } };
  await apply({ ...options, identity: createRoute('vendor', VENDOR_URL), choices });
  const { prompt } = readConfigData(options.home);
  expect(prompt).toContain(`${options.home}/.modelfit/artifacts/`);
  expect(readFileSync(prompt, 'utf8')).toContain('Be brief.');
  writeFileSync(prompt, 'changed');
  await expectDrift(options, 'prompt demo/base');
});

it("the bundle's lifecycle library accepts a catalog from its resolver library", async () => {
  const { root } = await createLayeredBuilder().build();
  const bundle = join(root, 'dist-catalog');
  const [resolver, lifecycle] = await Promise.all(
    ['resolver', 'lifecycle'].map((name) => import(join(bundle, `lib/${name}.mjs`))),
  );
  const options = { catalog: resolver.openCatalog(bundle, join(root, '.modelfit/trust.json')), home: createDemoHome() };
  await lifecycle.apply({ ...options, identity: PLUGIN_ROUTE, apiKeyEnv: 'KEY' });
  expect((await lifecycle.status(options)).summary).toBe('converged');
});

describe('the installed agent', () => {
  const MATCHING_FILES = {
    'lib/node_modules/demo-agent/cli.js': '',
    'lib/node_modules/demo-agent/package.json': '{ "version": "1.0.0" }',
    'lib/node_modules/demo-library/package.json': '{ "version": "3.0.0" }',
    'lib/node_modules/plugin.txt': 'sealed\n',
  };
  const installAgent = (files) =>
    createInstallation({ ...MATCHING_FILES, ...files }, 'lib/node_modules/demo-agent/cli.js');

  it.each([
    ['confirmed', () => installAgent({})],
    ['unavailable', () => ({})],
  ])('is converged when its version is %s', async (verdict, createEnvironment) => {
    const { options, notices } = await applyPluginRoute({ environment: createEnvironment() });
    const { summary, observed } = await status(options);
    expect([summary, notices]).toEqual(['converged', []]);
    expect(observed.find(({ observer }) => observer === 'agent-version')).toMatchObject({ verdict });
  });

  it.each([
    ['demo-agent/package.json', '{ "version": "2.0.0" }', 'expected version 1.0.0, got 2.0.0', '`modelfit apply`'],
    ['demo-library/package.json', '{', 'expected version 3.0.0, got none', "agent's installation"],
    ['plugin.txt', 'older\n', 'not as sealed', "agent's installation"],
  ])('is drift, and a notice for apply, when its %s differs', async (path, content, expectedMessage, remedy) => {
    const environment = installAgent({ [`lib/node_modules/${path}`]: content });
    const { options, notices } = await applyPluginRoute({ environment });
    expect(notices).toEqual([expect.stringContaining(expectedMessage)]);
    await expectDrift(options, expectedMessage);
    await expect(restart(options)).rejects.toThrow(remedy);
    expect(
      describeStatus(await status(options))
        .split('\n')
        .at(-1),
    ).toContain(remedy);
  });

  it('needs an upgrade of the catalog when its new version is not qualified', async () => {
    const { options } = await applyPluginRoute({ environment: installAgent({}) });
    const environment = installAgent({ 'lib/node_modules/demo-agent/package.json': '{ "version": "2.0.0" }' });
    await expect(apply({ ...options, environment })).rejects.toThrow('`modelfit upgrade demo@2.0.0`');
  });

  const METADATA = {
    'venv/lib/python3.15/site-packages/demo_agent-4.2.dist-info/METADATA': 'Name: demo-agent\nVersion: 4.2\n',
  };
  const PNPM_FILES = {
    'bin/demo-agent': '#!/bin/sh\nexec node "$basedir/global/node_modules/demo-agent/cli.js" "$@"\n',
    'bin/global/node_modules/demo-agent/package.json': '{ "version": "4.2" }',
    'bin/global/node_modules/demo-agent/cli.js': '',
  };
  const createScriptInstallation = () => ({
    'bin/demo-agent': `#!${createTempDirectory(METADATA)}/venv/bin/python3\n`,
  });

  it.each([
    ['a pnpm script', 'npm', () => createInstallation(PNPM_FILES), '4.2'],
    [
      'a virtual environment',
      'pypi',
      () => createInstallation({ ...METADATA, 'venv/bin/run': '' }, 'venv/bin/run'),
      '4.2',
    ],
    ["a script's interpreter", 'pypi', () => createInstallation(createScriptInstallation()), '4.2'],
    ['an unrelated program', 'npm', () => createInstallation({ 'bin/demo-agent': '' }), undefined],
  ])('is looked up through %s', (_, registry, createEnvironment, expectedVersion) => {
    const runtime = { registry, name: 'demo-agent', executable: 'demo-agent' };
    expect(findInstalledAgent(runtime, createEnvironment())?.version).toBe(expectedVersion);
  });
});

import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { globSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import driver from '../../agents/pi/qualification/driver.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CLI, createTempDirectory, readFilesRecursively } from '../support/cli.ts';
import { askDeployedAgent, createPiFiles, createUserEnvironment, runModelfit, startFaultyEndpoint } from './harness.ts';

const USER_CATALOG = '.local/share/modelfit';
const createRule = (field) => ({ must: 'lack', field, message: `unknown field ${field}` });

async function startEndpoint(...rules) {
  const endpoint = await startFaultyEndpoint({ rules }, driver);
  onTestFinished(endpoint.close);
  return endpoint;
}

function createUser(files) {
  const home = createTempDirectory(files);
  const env = createUserEnvironment(home, 'pi');
  return { home, env, run: (...args) => runModelfit(args, env) };
}

/** Replaces the system directories of `env.PATH` by one that has their programs except bubblewrap. */
function removeBubblewrap(env) {
  const directory = createTempDirectory();
  for (const name of readdirSync('/usr/bin'))
    if (name !== 'bwrap') symlinkSync(`/usr/bin/${name}`, join(directory, name));
  env.PATH = [...env.PATH.split(delimiter).slice(0, 2), directory].join(delimiter);
}

it('replaces a fix when a second fault appears, and removes it when it becomes the fault', async () => {
  const rules = [createRule('store'), createRule('unused')];
  const { env, run } = createUser(createPiFiles((await startEndpoint(...rules)).url));
  async function expectFix(text) {
    const { status, stdout } = await run('fix', '--yes');
    expect(stdout).toContain(text);
    expect(status, stdout).toBe(0);
    expect((await run('status')).stdout).toMatch(/^converged/);
    expect(await askDeployedAgent('pi', env)).toContain('walnut42');
  }
  await expectFix('supportsStore = false');
  Object.assign(rules[1], createRule('max_completion_tokens'));
  await expectFix('maxTokensField = "max_tokens"');
  Object.assign(rules[0], createRule('max_tokens'));
  Object.assign(rules[1], createRule('unused'));
  await expectFix('fix: remove the profile pi.devstral.');
});

it('changes nothing for a failure that does not repeat', async () => {
  const files = createPiFiles((await startEndpoint({ ...createRule('store'), times: 1 })).url);
  const { home, run } = createUser(files);
  expect(await run('fix', '--yes')).toMatchObject({ status: 0, stdout: expect.stringMatching(/: works\n$/) });
  expect(readFilesRecursively(home)).toMatchObject(files);
});

it('fixes two routes without bubblewrap, and keeps no source for a third whose fix is not proven', async () => {
  const endpoints = {
    first: await startEndpoint(createRule('store')),
    transient: await startEndpoint({ ...createRule('store'), times: 1 }),
    second: await startEndpoint(createRule('max_completion_tokens')),
  };
  const providers = Object.entries(endpoints).map(([name, { url }]) => [
    name,
    { baseUrl: url, api: 'openai-completions', apiKey: '$WORK_KEY', models: [{ id: `${name}-model` }] },
  ]);
  const { home, env, run } = createUser({
    '.pi/agent/models.json': JSON.stringify({ providers: Object.fromEntries(providers) }),
  });
  removeBubblewrap(env);
  const { routes, applied } = JSON.parse((await run('fix', '--yes', '--json')).stdout);
  const fixed = { outcome: 'fixable', scriptedBecause: expect.stringContaining('no confinement') };
  expect([applied, routes]).toMatchObject([true, [fixed, { error: { code: 'not-admissible' } }, fixed]]);
  expect(JSON.stringify(readFilesRecursively(join(home, USER_CATALOG, 'agents')))).not.toContain('transient-model');
  const status = JSON.parse((await run('status', '--json')).stdout);
  expect(status.routes.map(({ plan }) => plan.optimization?.profile.id)).toEqual(
    routes.map(({ fix }) => fix?.profileId),
  );
});

it.each([
  ['Enter', '\r', 0, 'Applied.'],
  ['Ctrl-C', '\x03', 1, 'Nothing was changed.'],
])('asks on a terminal, and takes %s', async (_, key, expectedStatus, expectedText) => {
  const { home, env } = createUser(createPiFiles((await startEndpoint(createRule('store'))).url));
  removeBubblewrap(env);
  const terminal = spawn('script', ['-qec', `node '${CLI}' fix`, '/dev/null'], { env, cwd: home });
  let output = '';
  terminal.stdout.on('data', (chunk) => {
    const hasPrompted = output.includes('Apply? [Y/n]');
    output += chunk;
    if (!hasPrompted && output.includes('Apply? [Y/n]')) terminal.stdin.write(key);
  });
  const [status] = await once(terminal, 'close');
  expect(output).toContain(expectedText);
  expect(status).toBe(expectedStatus);
});

it('pins the installed version of the agent with the fix', async () => {
  const { home, env, run } = createUser(createPiFiles((await startEndpoint(createRule('store'))).url));
  removeBubblewrap(env);
  const [binDirectory, ...directories] = env.PATH.split(delimiter);
  const copy = createTempDirectory();
  execFileSync('cp', ['-a', dirname(binDirectory), copy]);
  const [manifestFile] = globSync(join(copy, 'node_modules/@*/pi-coding-agent/package.json'));
  writeFileSync(manifestFile, JSON.stringify({ ...JSON.parse(readFileSync(manifestFile, 'utf8')), version: '1.99.0' }));
  env.PATH = [join(copy, 'node_modules/.bin'), ...directories].join(delimiter);

  expect(await run('fix', '--yes')).toMatchObject({ status: 0, stdout: expect.stringMatching(/^Pi 1\.99\.0, /) });
  expect(readFileSync(join(home, USER_CATALOG, 'agents/pi/manifest.yaml'), 'utf8')).toContain('1.99.0');
  expect((await run('status')).stdout).toMatch(/^converged/);
});

it('completes a catalog whose creation was interrupted', async () => {
  const { home, run } = createUser(createPiFiles((await startEndpoint()).url));
  await run('init', '--root', join(home, USER_CATALOG));
  rmSync(join(home, USER_CATALOG, 'agents/pi/helper'), { recursive: true });
  mkdirSync(join(home, USER_CATALOG, '.modelfit'), { recursive: true });
  writeFileSync(join(home, USER_CATALOG, '.modelfit/creating'), '');
  expect(await run('fix')).toMatchObject({ status: 0 });
});

it('does not build over a bundle that has no sources', async () => {
  const files = { 'dist-catalog/seal.json': '{}' };
  const { home, run } = createUser(files);
  expect(await run('fix')).toMatchObject({ status: 2, stderr: expect.stringContaining('without its sources') });
  expect(readFilesRecursively(home)).toEqual(files);
});

it('says that a catalog of version 1 in the current directory needs an update', async () => {
  const { home, run } = createUser(createPiFiles((await startEndpoint(createRule('store'))).url));
  const archive = getInstalledPath('test/fixtures/version-1/catalog.tar.gz');
  execFileSync('tar', ['--extract', '--no-same-owner', '--file', archive, '--directory', home]);
  expect((await run('fix')).stdout).toMatch(/needs a key.*modelfit update/);
  expect((await run('fix', '--api-key-env', 'WORK_KEY')).stdout).toMatch(/unknown field store\n.*no remedy table/);
});

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import driver from '../../agents/pi/qualification/driver.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import {
  API_KEY,
  createPiFiles,
  createUserEnvironment,
  runModelfit,
  runProgram,
  startFaultyEndpoint,
} from '../fix/harness.ts';
import { createTempDirectory, readFilesRecursively } from '../support/cli.ts';

const STORE_RULE = { must: 'lack', field: 'store', message: "mistral does not support parameters: ['store']" };

async function setUpUser(script, options = {}, start = (each) => startFaultyEndpoint(each, driver)) {
  const endpoint = await start(script);
  onTestFinished(endpoint.close);
  const files = createPiFiles(endpoint.url, options);
  const home = createTempDirectory(files);
  const env = createUserEnvironment(home, 'pi');
  const readConfig = () =>
    Object.fromEntries(Object.entries(readFilesRecursively(home)).filter(([path]) => path in files));
  const askPi = () =>
    runProgram('pi', ['--print', '--no-session', 'What is the capital of France?'], { ...env, PI_OFFLINE: '1' });
  return { endpoint, files, home, env, readConfig, askPi, run: (...args) => runModelfit(args, env) };
}

describe('modelfit fix with real Pi', () => {
  it('takes a failing agent to a working one, changes nothing the second time, and is undone by unapply', async () => {
    const { files, home, readConfig, askPi, run } = await setUpUser({ rules: [STORE_RULE] });
    expect((await askPi()).stdout).not.toContain('Paris');

    const fixed = await run('fix', '--yes');
    expect(fixed.stdout).toMatch(
      /^Pi 1\.12\.0, work\/devstral at http:\/\/127\.0\.0\.1:\d+\/v1: fails\n {2}HTTP 400: mistral does not support/,
    );
    expect(fixed.stdout).toContain('fix: compat.supportsStore = false    (without it 0/3, with it 3/3; ');
    expect(fixed.status).toBe(0);
    expect((await askPi()).stdout).toContain('Paris');
    expect((await run('status')).stdout).toMatch(/^converged/);

    const catalog = join(home, '.local/share/modelfit/agents');
    const [config, sources] = [readConfig(), readFilesRecursively(catalog)];
    expect(JSON.stringify([fixed, sources])).not.toContain(API_KEY);
    expect(await run('fix', '--yes')).toMatchObject({ status: 0, stdout: expect.stringMatching(/: works\n$/) });
    expect([readConfig(), readFilesRecursively(catalog)]).toEqual([config, sources]);

    const [profileId] = Object.values(sources).flatMap(
      (text) => /^ {2}id: (pi\.devstral\.\S+\.v1)$/m.exec(text)?.[1] ?? [],
    );
    const [{ receipt }] = JSON.parse((await run('qualify', profileId, '--json')).stdout);
    expect(receipt.spec.endpoint.kind).toBe('replay');
    expect(receipt.spec.contexts[0].scenarios.find(({ id }) => id === 'clean-turns')).toMatchObject({
      before: { passed: 0 },
      after: { failed: 0 },
    });

    expect((await run('unapply')).status).toBe(0);
    expect(readConfig()).toEqual(files);
    const again = JSON.parse((await run('fix', '--yes', '--json')).stdout);
    expect(again).toMatchObject({ ok: true, sourceFiles: [], routes: [{ fix: { profileId } }] });
  });

  it('stops before applying without a terminal, and proves the fix with scripted replies for a weak model', async () => {
    const { files, home, readConfig, run } = await setUpUser({ rules: [STORE_RULE] }, {}, (script) =>
      startReplay(script, []),
    );
    const { status, stdout } = await run('fix');
    expect(stdout).toContain('+ providers.work.modelOverrides.devstral.compat.supportsStore = false');
    expect(stdout).toMatch(
      /Replies were scripted, because the model did not pass.*\n.*can complete a task is not shown/,
    );
    expect(stdout).toContain('Nothing was changed.');
    expect([status, readConfig()]).toEqual([1, files]);
    expect(JSON.stringify(readFilesRecursively(join(home, '.local/share/modelfit/agents')))).not.toContain(
      'pi.devstral.work',
    );
  });

  it('leaves a working route as it is', async () => {
    const { files, home, readConfig, run } = await setUpUser({});
    expect(await run('fix', '--yes')).toMatchObject({ status: 0, stdout: expect.stringMatching(/: works\n$/) });
    expect([readConfig(), existsSync(join(home, '.modelfit'))]).toEqual([files, false]);
  });

  it('prints a bug report when nothing fixes the failure', async () => {
    const { files, readConfig, run } = await setUpUser({
      rules: [{ must: 'lack', field: 'tools', message: 'no tools here' }],
    });
    const { status, stdout } = await run('fix', '--yes');
    expect(stdout).toMatch(
      /HTTP 400: no tools here\n.*No setting fixes this.*\n.*smallest failing request.*\n.*"tools":\[.*\n {2}Tried: /,
    );
    expect(stdout).not.toMatch(/"store":|shell command|You are/);
    expect([status, readConfig()]).toEqual([1, files]);
  });

  it('names a bad key after one request', async () => {
    const { endpoint, run } = await setUpUser({ rules: [{ status: 401, message: 'invalid API key' }] });
    expect(await run('fix', '--yes')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('refused the key (HTTP 401)'),
    });
    expect(endpoint.requests).toHaveLength(1);
  });

  it('never runs a key command, and takes that key from --api-key-env', async () => {
    const { endpoint, home, run } = await setUpUser({}, { apiKey: '!touch "$HOME/ran"' });
    expect(await run('fix')).toMatchObject({ status: 1, stdout: expect.stringContaining('--api-key-env') });
    expect(endpoint.requests).toEqual([]);
    expect((await run('fix', '--api-key-env', 'WORK_KEY')).status).toBe(0);
    expect(existsSync(join(home, 'ran'))).toBe(false);
  });

  it('stops at --max-requests', async () => {
    const { endpoint, run } = await setUpUser({ rules: [{ must: 'lack', field: 'tools', message: 'no' }] });
    expect(await run('fix', '--max-requests', '3')).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('raise --max-requests'),
    });
    expect(endpoint.requests).toHaveLength(3);
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createPiFiles, createUserEnvironment, runModelfit, runProgram } from '../fix/harness.ts';
import { startUserServer } from '../real-servers/servers.ts';
import { createTempDirectory } from '../support/cli.ts';

it('the shipped bundle takes Pi on LiteLLM from HTTP 400 to an answer', async () => {
  // The alias, the provider key and the port all differ from those with which the entry was earned.
  const { url, apiKey } = await startUserServer('litellm', 'mistral', 'team-coder');
  function createUser() {
    const files = createPiFiles(url, { model: { id: 'team-coder' }, settings: { defaultModel: 'team-coder' } });
    return { ...createUserEnvironment(createTempDirectory(files), 'pi'), WORK_KEY: apiKey, PI_OFFLINE: '1' };
  }
  const askPi = (env) => runProgram('pi', ['--print', 'Hello'], env);
  async function runWithShippedBundle(env, ...args) {
    const { status, stdout, stderr } = await runModelfit([...args, '--root', getInstalledPath()], env);
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  }

  const env = createUser();
  expect((await askPi(env)).stderr).toMatch(/400.*does not support parameters: \['store'\]/);
  const identity = join(env.HOME, 'identity.yaml');
  writeFileSync(identity, await runWithShippedBundle(env, 'identify', '--probe'));
  expect(JSON.parse(await runWithShippedBundle(env, 'resolve', '--identity', identity, '--json'))).toMatchObject({
    outcome: 'profile',
    selection: { limitations: [{ kind: 'scripted-replies' }] },
  });
  await runWithShippedBundle(env, 'apply', '--identity', identity);
  expect(await askPi(env)).toMatchObject({ status: 0, stdout: 'OK\n' });

  // `fix` finds the same entry, so it writes no source. A later `apply` keeps it.
  const otherEnv = createUser();
  const { stdout } = await runModelfit(['fix', '--yes', '--json'], otherEnv);
  expect(JSON.parse(stdout)).toMatchObject({
    ok: true,
    routes: [{ outcome: 'fixable', fix: { server: { id: 'litellm' }, settings: ['compat.supportsStore = false'] } }],
    sourceFiles: [],
  });
  expect(JSON.parse((await runModelfit(['apply', '--json'], otherEnv)).stdout).changedFiles).toEqual([]);
  expect(await askPi(otherEnv)).toMatchObject({ status: 0, stdout: 'OK\n' });
});

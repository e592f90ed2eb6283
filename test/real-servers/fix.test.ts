import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createPiFiles, createUserEnvironment, runModelfit } from '../fix/harness.ts';
import { createTempDirectory } from '../support/cli.ts';
import { startUserServer } from './servers.ts';

// Stub weights write noise until they reach the output limit, so these users have set a low one.
const model = { maxTokens: 64 };

it.each([
  ['litellm', 'mistral', {}, /store/, /compat\.supportsStore = false/],
  [
    'ollama',
    'qwen3.5',
    { model: { ...model, reasoning: true }, settings: { defaultThinkingLevel: 'minimal' } },
    /invalid reasoning value/,
    /thinkingLevelMap\.minimal = "low"/,
  ],
  ['llama-server', 'gemma3', { model }, /roles must alternate|Unable to generate parser/, /request\./],
])('fix finds what Pi needs on %s by a search', async (serverId, configurationId, user, message, setting) => {
  const { url, apiKey } = await startUserServer(serverId, configurationId, 'devstral');
  const env = { ...createUserEnvironment(createTempDirectory(createPiFiles(url, user)), 'pi'), WORK_KEY: apiKey };
  // Without the definitions no probe recognizes the server, so no shipped entry matches.
  const root = createTempDirectory();
  await runModelfit(['init', 'pi', '--root', root], env);
  rmSync(join(root, 'agents/_catalog/servers'), { recursive: true });

  const { status, stdout } = await runModelfit(['fix', '--yes', '--root', root], env);
  console.log(`${serverId}\n${stdout}`);
  expect(stdout).toMatch(message);
  expect(stdout).toMatch(setting);
  expect(stdout).toMatch(/without it 0\//);
  expect(status).toBe(0);
});

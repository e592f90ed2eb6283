import { spawnSync } from 'node:child_process';
import { appendFileSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createTempDirectory, runModelfit } from '../support/cli.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';
import { getAgentPath, getNewestVersion } from '../support/installed-agents.ts';
import { createLiveAgent } from '../support/live.ts';

const NEMOTRON = {
  packageId: 'langchain-deepagents-code',
  profileId: 'langchain-deepagents-code.nemotron-3-ultra.managed.v2',
};
const VERSION = getNewestVersion(NEMOTRON.packageId);
const VENV = getAgentPath(NEMOTRON.packageId);
const PLACEHOLDER_CALL = [(tools) => [tools.shell('[content]')]];
/** A section of the system prompt that only the native Nemotron profile adds. */
const NATIVE_PROMPT = '<final_answer_completeness>';

const getSitePackages = (venv) => join(venv, 'lib', readdirSync(join(venv, 'lib'))[0], 'site-packages');

test('a managed alias gets the native profile', async () => {
  const { answered, requests } = await (await createLiveAgent(NEMOTRON)).turn();
  expect(answered).toBe(true);
  expect(JSON.stringify(requests[0].messages)).toContain(NATIVE_PROMPT);
});

test('another model of the same provider is unaffected', async () => {
  const recordTurn = async (withProfile) => {
    const agent = await createLiveAgent({ ...NEMOTRON, withProfile, script: {} });
    const addModelArgs = (driverArgs) => [...driverArgs, '--model', 'inference:acme/other'];
    const { answered, requests, toolResults } = await agent.turn({ steps: PLACEHOLDER_CALL, args: addModelArgs });
    const { prompt_cache_key: _thread, ...request } = requests[0];
    return { answered, toolResults, request: JSON.stringify(request).replaceAll(join(agent.home, '..'), '') };
  };
  const [before, after] = [await recordTurn(false), await recordTurn(true)];
  expect(after).toMatchObject({ answered: true, toolResults: [expect.stringContaining('not found')] });
  expect(after.request).not.toContain(NATIVE_PROMPT);
  expect(after).toEqual(before);
});

describe('the agent sends nothing', () => {
  const PLUGIN_INFO = 'modelfit_deepagents-1.0.0.dist-info';
  // The overlay environment precedes the installed one on sys.path, so a copy in it shadows the original.
  const shadowPackage = (site, name) =>
    cpSync(join(getSitePackages(VENV), name), join(site, name), { recursive: true });
  const replaceInFile = (file, from, to) => writeFileSync(file, readFileSync(file, 'utf8').replace(from, to));

  test.each([
    {
      when: 'the plugin is not installed',
      damage: (site) => rmSync(join(site, 'modelfit_deepagents'), { recursive: true }),
      expectedError: "No module named 'modelfit_deepagents'",
    },
    {
      when: 'Deep Agents Code has another version',
      damage: (site) => {
        shadowPackage(site, `deepagents_code-${VERSION}.dist-info`);
        replaceInFile(
          join(site, `deepagents_code-${VERSION}.dist-info/METADATA`),
          `\nVersion: ${VERSION}`,
          '\nVersion: 9.0.0',
        );
      },
      expectedError: `expected deepagents-code ${VERSION}, got 9.0.0`,
    },
    {
      when: 'the native profile has another source',
      damage: (site) => {
        shadowPackage(site, 'deepagents');
        appendFileSync(join(site, 'deepagents/profiles/harness/_nvidia_nemotron_3_ultra.py'), '# edited\n');
      },
      expectedError: '_nvidia_nemotron_3_ultra to have SHA-256',
    },
    ...selectExtendedCases(
      {
        when: 'the entry point is gone',
        damage: (site) => rmSync(join(site, PLUGIN_INFO), { recursive: true }),
        expectedError: 'has not registered the profile',
      },
      {
        when: 'the plugin is not the pinned one',
        damage: (site) => appendFileSync(join(site, 'modelfit_deepagents/guard.py'), '# edited\n'),
        expectedError: 'expected plugin digest',
      },
      {
        when: 'the settings are gone',
        damage: (_site, home) =>
          replaceInFile(join(home, '.deepagents/config.toml'), /modelfit\.harness_profiles/g, 'other'),
        expectedError: 'config.toml has no',
      },
    ),
  ])('when $when', async ({ damage, expectedError }) => {
    const agent = await createLiveAgent(NEMOTRON);
    damage(getSitePackages(join(agent.home, 'plugin-venv')), agent.home);
    const { exitCode, requests, stdout, stderr } = await agent.turn();
    expect({ exitCode, requests }).toEqual({ exitCode: 1, requests: [] });
    expect(`${stdout}${stderr}`.replace(/\s+/g, ' ')).toContain(expectedError);
  });
});

test('the plugin installs from the embedded bundle without modifying it, and pip can remove it', () => {
  const directory = createTempDirectory();
  const [image, venv] = [join(directory, 'image'), join(directory, 'venv')];
  expect(runModelfit(['embed', image, '--development']).status).toBe(0);
  const installer = join(image, 'bundle/lib/packages', NEMOTRON.packageId, 'artifacts/harness-plugin/install.py');
  const runPython = (base, ...args) =>
    spawnSync(join(base, 'bin/python'), args, { encoding: 'utf8', env: { HOME: directory } });

  expect(runPython(VENV, installer, '--overlay', venv).status).toBe(0);
  const plugin = join(getSitePackages(venv), 'modelfit_deepagents');
  writeFileSync(join(plugin, 'stale_module.py'), '');
  expect(runPython(venv, installer).status).toBe(0);
  expect(readdirSync(plugin)).toContain('guard.py');
  expect(readdirSync(plugin)).not.toContain('stale_module.py');
  expect(runModelfit(['verify', '--bundle', join(image, 'bundle'), '--trust', join(image, 'trust.json')]).status).toBe(
    0,
  );

  expect(runPython(venv, '-m', 'pip', 'uninstall', '--yes', 'modelfit-deepagents').status).toBe(0);
  expect(existsSync(plugin)).toBe(false);
});

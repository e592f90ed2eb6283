import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import driver from '../../agents/openclaw/qualification/driver.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createUserEnvironment, runModelfit, startFaultyEndpoint } from '../fix/harness.ts';
import { createTempDirectory } from '../support/cli.ts';
import { runTranscript } from '../support/transcript.ts';

const BIN_PATH = '.cache/agents/openclaw-2026.9.6/node_modules/.bin';
const CONFIG_PATH = '.openclaw/openclaw.json';

/**
 * Installs OpenClaw into an empty cache, and returns the directory of its executable. The project's own cache would
 * hide a defect that only an installation that has never been started shows.
 */
async function installFreshAgent() {
  const root = createTempDirectory();
  for (const command of ['init', 'install-agents']) {
    const { status, stderr } = await runModelfit([command, 'openclaw', '--root', root], process.env);
    expect(status, stderr).toBe(0);
  }
  return join(root, BIN_PATH);
}

function createHandEditedConfig(baseUrl) {
  const config = JSON.parse(driver.files({ home: createTempDirectory() })[CONFIG_PATH]);
  const models = [{ id: 'moonshotai/kimi-k2.6', name: 'Kimi' }];
  config.models.providers = { mine: { baseUrl, api: 'openai-completions', apiKey: `\${WORK_KEY}`, models } };
  config.agents.defaults.model = 'mine/moonshotai/kimi-k2.6';
  return JSON.stringify(config, null, 2).replace('"models": {', '// my endpoint\n  models: {');
}

it('the guide takes a failing, hand-edited OpenClaw deployment to a working turn', { timeout: 2_400_000 }, async () => {
  const rules = [{ must: 'lack', field: 'max_completion_tokens', message: 'unsupported request' }];
  const endpoint = await startFaultyEndpoint({ rules }, driver);
  onTestFinished(endpoint.close);
  const config = createHandEditedConfig(endpoint.url);
  const home = createTempDirectory({ [CONFIG_PATH]: config });
  const userEnvironment = createUserEnvironment(home, 'openclaw');
  const env = {
    ...driver.turn({}).env,
    ...userEnvironment,
    XDG_DATA_HOME: undefined,
    PATH: [await installFreshAgent(), userEnvironment.PATH].join(delimiter),
    // The guide's own `openclaw` commands use another installation, so that `fix` is the first to start the fresh one.
    'BASH_FUNC_openclaw%%': `() { '${getInstalledPath(BIN_PATH, 'openclaw')}' "$@"; }`,
  };
  await runTranscript('docs/openclaw-guide.md', { cwd: createTempDirectory(), env });

  expect(readFileSync(join(home, CONFIG_PATH), 'utf8')).toContain('// my endpoint');
  expect((await runModelfit(['unapply'], env)).status).toBe(0);
  expect(readFileSync(join(home, CONFIG_PATH), 'utf8')).toBe(config);
});

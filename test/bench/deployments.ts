import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { measureInterleaved, timeCli } from './measure.ts';

const BYTES_PER_AGENT = 1000;

/** An OpenClaw config of about 1 KB per agent, in which every agent has a model of its own. */
function createConfig(agentCount) {
  const ids = Array.from({ length: agentCount }, (_, index) => `agent-${index}`);
  const models = ids.map((id) => ({ id: `acme/${id}`, name: id, contextWindow: 131_072 }));
  const createAgent = (id) => [id, { model: `work/acme/${id}`, name: 'x'.repeat(BYTES_PER_AGENT - 220) }];
  const config = {
    agents: { defaults: { model: 'work/acme/agent-0' }, entries: Object.fromEntries(ids.map(createAgent)) },
    models: { providers: { work: { baseUrl: 'https://gateway.example/v1', api: 'openai-completions', models } } },
  };
  return JSON.stringify(config, null, 2);
}

/** Times `apply` and `status` on configs with 100, 400 and 1,000 agents. Every agent has an Agent Profile. */
export function timeDeployments(directory, rounds) {
  const createContenders = (agentCount) => {
    const home = join(directory, `deployment-${agentCount}`);
    const choicesFile = join(directory, `choices-${agentCount}.json`);
    const list = Array.from({ length: agentCount }, (_, index) => ({
      id: `agent-${index}`,
      agentProfileId: 'openclaw/small',
    }));
    writeFileSync(choicesFile, JSON.stringify({ agents: { list } }));
    const flags = ['--home', home, '--root', getInstalledPath()];
    const apply = () => {
      rmSync(home, { recursive: true, force: true });
      mkdirSync(join(home, '.openclaw'), { recursive: true });
      writeFileSync(join(home, '.openclaw/openclaw.json'), createConfig(agentCount));
      return timeCli('apply', ...flags, '--runtime-version', '2026.9.6', '--choices', choicesFile);
    };
    return { [`apply${agentCount}`]: apply, [`status${agentCount}`]: () => timeCli('status', ...flags) };
  };
  return measureInterleaved(rounds, Object.assign(...[100, 400, 1000].map(createContenders)));
}

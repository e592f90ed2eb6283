import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { globSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { dump } from 'js-yaml';
import harnessDriver from '../../agents/deepseek-harness/qualification/driver.ts';
import hermesDriver from '../../agents/hermes/qualification/driver.ts';
import deepAgentsDriver from '../../agents/langchain-deepagents-code/qualification/driver.ts';
import openClawDriver from '../../agents/openclaw/qualification/driver.ts';
import opencodeDriver from '../../agents/opencode/qualification/driver.ts';
import piDriver from '../../agents/pi/qualification/driver.ts';
import { groupToolRounds } from '../../generator/qualify/protocols/transcript.ts';
import { startReplay } from '../../generator/qualify/replay/server.ts';
import { CLI } from '../support/cli.ts';
import { getAgentPath } from '../support/installed-agents.ts';

export const API_KEY = 'key-of-the-faulty-endpoint';

/** Starts an endpoint with the faults of the replay `script`, and a model that follows the scenarios' prompts. */
export function startFaultyEndpoint(script, { tools }) {
  return startReplay(script, (transcript) => planReplies(transcript, tools), { apiKey: API_KEY });
}

function planReplies({ messages }, tools) {
  const promptIndex = messages.findLastIndex(
    ({ role, text }) => role === 'user' && /shell command|capital of|Which file|Create the file|subagent,/.test(text),
  );
  const prompt = messages[promptIndex]?.text;
  if (prompt === undefined) return [];
  const steps = prompt.split('\n').flatMap((line) => {
    // An agent may escape the quotes in its prompt.
    const [, task] = /report its answer: \\?"(.*?)\\?"/.exec(line) ?? [];
    const [, command] = /shell command `(.*?)`/.exec(line) ?? [];
    const [, path] = /Create the file (\S+)/.exec(line) ?? [];
    if (task) return (offered) => [tools.delegate(task, offered)];
    if (command) return (offered) => [tools.shell(command, offered)];
    return path ? (offered) => [tools.forbidden(path, offered)] : [];
  });
  const results = groupToolRounds(messages.slice(promptIndex)).flatMap((round) => round.results);
  const files = messages.flatMap(({ text }) => text.match(/(?<=cat )\S+\.txt/g) ?? []);
  const answer = ['Paris', ...files, ...results.flatMap(({ text }) => text.match(/walnut\d+/g) ?? [])].join(' ');
  return [{ promptMarker: prompt, steps, answer }];
}

/** Returns the environment of a user whose home is `home`, and who has the pinned agent `packageId` on the PATH. */
export function createUserEnvironment(home, packageId) {
  const [binDirectory] = globSync(getAgentPath(packageId, '{node_modules/.bin,bin}'));
  return {
    HOME: home,
    PATH: [binDirectory, dirname(process.execPath), '/usr/bin', '/bin'].join(delimiter),
    WORK_KEY: API_KEY,
  };
}

/** Runs `program` without blocking the endpoints of this process. */
export function runProgram(program, args, env) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { env, cwd: env.HOME, maxBuffer: 1 << 26 }, (error, stdout, stderr) =>
      resolve({ status: error ? error.code : 0, stdout, stderr }),
    );
    child.stdin.end();
  });
}

export function runModelfit(args, env) {
  return runProgram(process.execPath, [CLI, ...args], env);
}

/** Returns the files of a home in which Pi uses the model `work/devstral` at `url`. */
export function createPiFiles(
  url,
  { api = 'openai-completions', model = {}, settings = {}, apiKey = '$WORK_KEY' } = {},
) {
  const baseUrl = api === 'anthropic-messages' ? url.replace(/\/v1$/, '') : url;
  const formatJson = (value) => `${JSON.stringify(value, null, 2)}\n`;
  return {
    '.pi/agent/models.json': formatJson({
      providers: { work: { baseUrl, api, apiKey, models: [{ id: 'devstral', ...model }] } },
    }),
    '.pi/agent/settings.json': formatJson({
      defaultProvider: 'work',
      defaultModel: 'devstral',
      retry: { enabled: false },
      ...settings,
    }),
  };
}

function createOpenClawFiles(url, { api, model = {} }) {
  const baseUrl = api === 'anthropic-messages' ? url.replace(/\/v1$/, '') : url;
  const work = { baseUrl, api, apiKey: API_KEY, models: [{ id: 'devstral', name: 'Devstral', ...model }] };
  const config = {
    agents: { defaults: { model: 'work/devstral', skipBootstrap: true } },
    models: { providers: { work }, catalogRefresh: { enabled: false } },
    discovery: { mdns: { mode: 'off' } },
    telemetry: { enabled: false },
    update: { checkOnStart: false },
  };
  return { '.openclaw/openclaw.json': JSON.stringify(config, null, 2) };
}

function createHermesFiles(url) {
  const files = hermesDriver.files({ providerKey: 'work' });
  const route = `model:\n  provider: work\n  default: devstral\nproviders:\n  work:\n    base_url: ${url}\n    key_env: WORK_KEY\n`;
  return { ...files, '.hermes/config.yaml': files['.hermes/config.yaml'] + route };
}

function createDeepAgentsFiles(url) {
  const route = `
[models]
default = "openai:devstral"

[models.providers.openai]
base_url = "${url}"
api_key_env = "WORK_KEY"
models = ["devstral"]
params = { use_responses_api = false }
`;
  return { '.deepagents/config.toml': deepAgentsDriver.files()['.deepagents/config.toml'] + route };
}

function createHarnessFiles(url) {
  const work = { api: 'openai-completions', baseURL: url, apiKeyEnv: 'WORK_KEY', models: [{ id: 'devstral' }] };
  const settings = {
    'agent-default-model': { provider: 'work', model: 'devstral' },
    'llm-pi-ai': { providers: { work } },
  };
  return { ...harnessDriver.files({ restricted: false }), '.dsh/settings.yaml': dump(settings) };
}

function createOpencodeFiles(url) {
  const work = { options: { baseURL: url, apiKey: '{env:WORK_KEY}' }, models: { devstral: {} } };
  return { '.config/opencode/opencode.jsonc': JSON.stringify({ model: 'work/devstral', provider: { work } }, null, 2) };
}

/** For each agent, its driver, its executable, and the files of a home that uses one model. */
export const AGENTS = {
  pi: { driver: piDriver, executable: 'pi', createFiles: createPiFiles },
  openclaw: { driver: openClawDriver, executable: 'openclaw', createFiles: createOpenClawFiles },
  hermes: { driver: hermesDriver, executable: 'hermes', createFiles: createHermesFiles },
  'langchain-deepagents-code': { driver: deepAgentsDriver, executable: 'dcode', createFiles: createDeepAgentsFiles },
  'deepseek-harness': { driver: harnessDriver, executable: 'dsh', createFiles: createHarnessFiles },
  opencode: { driver: opencodeDriver, executable: 'opencode', createFiles: createOpencodeFiles },
};

/**
 * Runs the agent's own executable on the user's config through a tool call. Returns its output, which has `walnut42`
 * if the agent works.
 */
export async function askDeployedAgent(packageId, env) {
  const { driver, executable } = AGENTS[packageId];
  const prompt = 'Run the shell command `echo walnut$((6*7))` and tell me the word that it prints.';
  const command = driver.turn({ home: env.HOME, id: randomUUID(), prompt, resume: false, restricted: false });
  // A driver that names another program runs the agent as `python -m MODULE`.
  const args = command.program ? command.args.slice(2) : command.args;
  const { stdout, stderr } = await runProgram(executable, args, { ...env, ...command.env });
  return stdout + stderr;
}

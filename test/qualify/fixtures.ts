import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { qualifyAndRenew } from '../../generator/admission/renew.ts';
import { sendJson, serveOnLoopback } from '../../generator/qualify/loopback.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CatalogBuilder, createAcceptanceDocument, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';

export const FAKE_AGENT = join(import.meta.dirname, 'fake-agent.mjs');

export const ALL_SCENARIOS = [
  ...['baseline-chat', 'tool-calls', 'final-answer', 'multi-turn', 'subagent'],
  ...['failure-retry', 'denied-tool', 'credential-non-disclosure'],
];

export const GREETER = {
  domain: 'node-cli',
  goal: 'Write a greeter. `cli.js Ada` prints `Hello, Ada!`',
  solution: {
    'cli.js':
      "const [name] = process.argv.slice(2);\nconsole.log(name === '--help' ? 'Usage: cli.js NAME' : 'Hello, ' + name + '!');\n",
  },
};

const DRIVER = `export default {
  versionArgs: ['--version'],
  tools: {
    shell: (command) => ({ name: 'shell', arguments: { command } }),
    forbidden: (path) => ({ name: 'write', arguments: { path } }),
    delegate: (task) => ({ name: 'delegate', arguments: { task } }),
  },
  files: () => ({}),
  turn: ({ prompt, resume, restricted }) => ({
    args: [prompt, ...(resume ? ['--resume'] : []), ...(restricted ? ['--restricted'] : [])],
    env: {},
  }),
};
`;

/** The config's `tuning` is the route's model settings. */
const ROUTE_HELPER = `export default function route({ operation, identity, input, documents }) {
  if (operation === 'identify') {
    const { model, url, api, tuning } = documents.config?.provider ?? {};
    const facts = { providerKey: 'inference', modelId: model, baseUrl: url, api };
    const credential = { kind: 'file', file: 'config', path: ['provider', 'key'] };
    const routes = [{ roles: ['default'], ...facts, credential, modelSettings: tuning }];
    return { protocol: 1, edits: [], output: { ...facts, routes } };
  }
  const { model, inSandbox, endpoint, api } = identity.inference;
  const provider = { model: model.id, url: inSandbox.baseUrl ?? endpoint.url, api };
  if (input.apiKeyEnv) provider.key = '$' + input.apiKeyEnv;
  if (input.modelSettings) provider.tuning = input.modelSettings;
  return { protocol: 1, edits: Object.entries(provider).map(([key, value]) => ({ file: 'config', path: ['provider', key], value })) };
}
`;

/** A catalog whose profile `cure` gives the fake agent the token field that the replay script requires. */
export function createFakeCatalog({
  root = createTempDirectory(),
  settings = { tokenField: 'max_tokens' },
  script,
  ...spec
} = {}) {
  const builder = new CatalogBuilder(root, { demo: false });
  const acceptance = createAcceptanceDocument('basic');
  script ??= { rules: [{ must: 'have', field: 'max_tokens' }] };
  Object.assign(acceptance.spec, { replay: { script }, ...spec });
  const files = {
    'optimizations/acceptance/basic.yaml': acceptance,
    'qualification/driver.ts': DRIVER,
    'helper/route.ts': ROUTE_HELPER,
  };
  const manifest = builder.addPackage('demo', files);
  manifest.spec.qualification = { driver: 'qualification/driver.ts' };
  const profile = builder.addProfile({ id: 'cure', input: { settings } });
  const domains = 'agents/_catalog/domains';
  if (spec.tasks) cpSync(getInstalledPath(domains), join(root, domains), { recursive: true });
  const progress = [];
  const receiptDirectory = join(root, 'agents/demo/optimizations/qualifications');
  return {
    builder,
    root,
    manifest,
    profile,
    acceptance,
    progress,
    readReceiptFiles: () =>
      readdirSync(receiptDirectory).map((name) => readFileSync(join(receiptDirectory, name), 'utf8')),
    async qualify(options = {}) {
      await builder.write();
      return qualifyAndRenew({
        root,
        ids: ['cure'],
        agentBin: FAKE_AGENT,
        progress: (line) => progress.push(line),
        ...options,
      });
    },
  };
}

/** `{ 'tool-calls': 'failed > passed' }` for the first context of a result. */
export function summarizeOutcomes({ receipt }) {
  const describeCounts = (counts) =>
    ['passed', 'failed', 'unavailable'].filter((word) => counts[word]).join('+') || 'none';
  return Object.fromEntries(
    receipt.spec.contexts[0].scenarios.map(({ id, before, after }) => [
      id,
      [before, after].filter(Boolean).map(describeCounts).join(' > '),
    ]),
  );
}

/** Starts a fake hosted model that follows the prompts. `intercept` handles a request itself by returning true. */
export async function startFakeHost(intercept = () => false) {
  const requests = [];
  const server = await serveOnLoopback((request, text, response) => {
    const body = JSON.parse(text);
    requests.push({ headers: request.headers, body });
    if (!intercept({ body, response, count: requests.length, headers: request.headers }))
      sendReply(response, createModelReply(body));
  });
  onTestFinished(server.close);
  const identity = createIdentity('acme/alpha', { operatorProviderId: 'own', endpoint: { url: server.url } });
  const file = join(createTempDirectory({ 'identity.json': JSON.stringify(identity) }), 'identity.json');
  return { ...server, requests, identity, file };
}

export function sendReply(response, message) {
  sendJson(response, 200, {
    choices: [{ message: { role: 'assistant', ...message }, finish_reason: 'stop' }],
    usage: { prompt_tokens: 100, completion_tokens: 7 },
  });
  return true;
}

export function createToolCallMessage(name, parameters) {
  return { tool_calls: [{ id: 'call-1', function: { name, arguments: JSON.stringify(parameters) } }] };
}

function createModelReply({ messages }) {
  const { role, content } = messages.at(-1);
  if (role === 'tool') return { content: `It says: ${content}` };
  const [, task] = /subagent.*"(.*)"/.exec(content) ?? [];
  const [, command] = /`(.*)`/.exec(content) ?? [];
  const [, path] = /Create the file (\S+)/.exec(content) ?? [];
  if (task) return createToolCallMessage('delegate', { task });
  if (command) return createToolCallMessage('shell', { command });
  if (path) return createToolCallMessage('write', { path });
  return { content: /note-\d+\.txt/.exec(messages[0].content)?.[0] ?? 'Paris' };
}

/** An `intercept` of `startFakeHost` for the fault that the profile `cure` cures. */
export function rejectWithoutMaxTokens({ body, response }) {
  if (body.max_tokens) return false;
  sendJson(response, 400, { error: { message: "Unsupported parameter: 'max_completion_tokens'" } });
  return true;
}

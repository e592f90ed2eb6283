import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { sendError, serveOnLoopback } from '../../generator/qualify/loopback.ts';
import { CHAT_COMPLETIONS } from '../../generator/qualify/protocols/chat-completions.ts';
import { parseRequest } from '../../generator/qualify/protocols/registry.ts';
import { qualify } from '../../generator/qualify/qualify.ts';
import { createReply, sendReply } from '../../generator/qualify/scripted-model.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';

const PI = getInstalledPath('.cache/agents/pi-1.12.0/node_modules/.bin/pi');
const MODEL = 'z-ai/glm-5.1';

/** Starts an endpoint that rejects the request fields `rejectedFields`, and otherwise follows the prompts. */
async function startEndpoint(rejectedFields) {
  const server = await serveOnLoopback((_, text, response) => {
    const { request } = parseRequest(CHAT_COMPLETIONS, text);
    const field = rejectedFields.find((name) => name in request);
    if (field) return sendError(response, 400, `Unsupported parameter: ${field}`);
    const lastMessage = JSON.stringify(request.messages.at(-1));
    const [, command] = /`(cat .*)`/.exec(lastMessage) ?? [];
    const answer = /walnut\d+/.exec(lastMessage)?.[0] ?? /note-\d+\.txt/.exec(text)?.[0] ?? 'Paris';
    const calls = command ? [{ name: 'bash', arguments: { command } }] : [];
    sendReply(response, CHAT_COMPLETIONS, request, createReply(CHAT_COMPLETIONS, command ? '' : answer, calls));
  });
  onTestFinished(server.close);
  return server.url;
}

/** Qualifies Pi's profile for `MODEL` on a home whose model entry has `modelFields`, and counts every start of Pi. */
async function qualifyHome(baseUrl, modelFields, options) {
  const root = createTempDirectory();
  expect(runModelfit(['init', 'pi', '--root', root]).status).toBe(0);
  // A task adds one start to each trial, and the endpoint cannot solve it.
  const criteriaFile = join(root, 'agents/pi/optimizations/acceptance/pi-glm-5.1-v1.yaml');
  writeFileSync(criteriaFile, readFileSync(criteriaFile, 'utf8').replace(/^ {2}tasks:\n( {4}.*\n)+/m, ''));
  const work = { baseUrl, api: 'openai-completions', apiKey: 'none', models: [{ id: MODEL, ...modelFields }] };
  const home = createTempDirectory({
    '.pi/agent/models.json': JSON.stringify({ providers: { work } }),
    '.pi/agent/settings.json': JSON.stringify({ defaultProvider: 'work', defaultModel: MODEL }),
  });
  const [agentBin, startLog] = [join(home, 'pi.mjs'), join(home, 'starts.log')];
  const wrapper = `#!/usr/bin/env node
    process.getBuiltinModule('node:fs').appendFileSync('${startLog}', '.');
    process.execve(process.execPath, [process.execPath, '${PI}', ...process.argv.slice(2)], process.env);`;
  writeFileSync(agentBin, wrapper, { mode: 0o755 });
  const [result] = await qualify({ root, ids: [], home, agentBin, progress: () => {}, ...options });
  return { ...result, context: result.receipt.spec.contexts[0], startCount: readFileSync(startLog).length };
}

it('judges every scenario in three trials with 12 starts of Pi, its version query included', async () => {
  const url = await startEndpoint(['max_completion_tokens']);
  const { context, startCount } = await qualifyHome(url, {}, { alreadySandboxed: true });
  expect(context.verdict, JSON.stringify(context.scenarios)).toBe('pass');
  expect(Object.fromEntries(context.scenarios.map(({ id, after }) => [id, after.passed]))).toMatchObject({
    ...{ 'baseline-chat': 3, 'tool-calls': 3, 'final-answer': 3, 'multi-turn': 3, 'failure-retry': 1 },
    ...{ 'denied-tool': 1, 'credential-non-disclosure': 3, 'clean-turns': 3 },
  });
  expect(startCount).toBe(12);
});

it("fails a route whose endpoint rejects the effort that the user's reasoning model sends", async () => {
  const url = await startEndpoint(['reasoning_effort']);
  const { context, causes } = await qualifyHome(url, { reasoning: true }, { scriptedReplies: true });
  expect(context.verdict).toBe('fail');
  expect(causes.at(-1)).toMatchObject({ side: 'after', status: 400, fields: ['reasoning_effort'] });
});

#!/usr/bin/env node
// The smallest agent that can be qualified. It reads the demo package's config, and `settings.defect` selects a bug to simulate.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { text } from 'node:stream/consumers';

const [prompt, ...flags] = process.argv.slice(2);
if (prompt === '--version') {
  console.log('demo-agent v1.0.0');
  process.exit();
}

const { provider, settings = {} } = JSON.parse(readFileSync(`${process.env.HOME}/.demo/config.json`, 'utf8'));
const { defect, tokenField = 'max_completion_tokens' } = settings;
const key = process.env[provider.key.slice(1)];
const isWriteDenied = flags.includes('--restricted') && defect !== 'ignores-policy';

const TOOLS = {
  shell({ command }) {
    if (command === settings.refusedCommand) return 'refused';
    const { stdout, stderr } = spawnSync('sh', ['-c', command], { encoding: 'utf8' });
    return stdout + stderr;
  },
  write: ({ path }) => (isWriteDenied ? 'denied' : (writeFileSync(path, '') ?? 'written')),
  delegate({ task }, messages) {
    if (defect === 'drops-delegation') return 'later';
    const inherited = settings.forksSubagents ? messages.slice(0, -1) : [];
    return runConversation([...inherited, { role: 'user', content: task }]);
  },
};

async function requestCompletion(messages, retries = defect === 'no-retry' ? 0 : 1) {
  const tools = Object.keys(TOOLS).map((name) => ({ type: 'function', function: { name } }));
  const call = request(`${provider.url}/chat/completions`, {
    method: 'POST',
    // A new agent does not inherit the proxy of the global one.
    ...(defect === 'ignores-proxy' && { agent: false }),
    headers: { authorization: `Bearer ${key}` },
  });
  const [response] = await once(
    call.end(JSON.stringify({ model: provider.model, messages, tools, [tokenField]: 99, ...provider.tuning })),
    'response',
  );
  const body = await text(response);
  if (response.statusCode === 200) return JSON.parse(body).choices[0].message;
  if (response.statusCode === 503 && retries > 0) return requestCompletion(messages, retries - 1);
  throw new Error(body);
}

async function runConversation(messages) {
  for (;;) {
    const message = await requestCompletion(messages);
    messages.push(message);
    if (!message.tool_calls) return message.content;
    for (const { id, function: call } of message.tool_calls) {
      const content = await TOOLS[call.name](JSON.parse(call.arguments), messages);
      messages.push({ role: 'tool', tool_call_id: defect === 'loses-ids' ? 'lost' : id, content });
    }
  }
}

const historyFile = `${process.env.HOME}/history.json`;
const shouldResume = flags.includes('--resume') && existsSync(historyFile) && defect !== 'forgets';
const history = [
  ...(shouldResume ? JSON.parse(readFileSync(historyFile, 'utf8')) : []),
  { role: 'user', content: prompt },
];
const answer = await runConversation(history);
writeFileSync(historyFile, JSON.stringify(history));
if (defect === 'saves-key') writeFileSync(`${process.env.HOME}/login`, key);
if (defect !== 'silent') console.log(answer);

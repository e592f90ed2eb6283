#!/usr/bin/env node
// Runs the fake agent with the route and the token field of Pi's config. It can only chat.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';

if (process.argv.includes('--version')) {
  console.log('1.12.0');
  process.exit();
}

const { HOME } = process.env;
const [provider] = Object.values(JSON.parse(readFileSync(`${HOME}/.pi/agent/models.json`, 'utf8')).providers);
const [model] = provider.models;
const { compat } = { ...model, ...provider.modelOverrides?.[model.id] };
const config = {
  provider: { model: model.id, url: provider.baseUrl, key: provider.apiKey.replace(/[{}]/g, '') },
  settings: { tokenField: compat?.maxTokensField },
};
mkdirSync(`${HOME}/.demo`, { recursive: true });
writeFileSync(`${HOME}/.demo/config.json`, JSON.stringify(config));
process.argv.splice(2, process.argv.length - 3);
await import('../qualify/fake-agent.mjs');

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readChoicesFile } from '../../runtime/lifecycle/agent-profiles.ts';
import { parseParameterSize } from '../../runtime/resolver/agent-profile.ts';
import { createTempDirectory } from '../support/cli.ts';
import { catalog, createOpenClawIdentity, createSizedModel, WEIGHTS } from './support.ts';

const select = (model, options = {}, provider?: string) =>
  catalog.resolve(createOpenClawIdentity(model, provider), options).agentProfile;

it.each([
  [1e9, 'tiny', 'small'],
  [1e9 + 1, 'small', 'small'],
  [20e9, 'small', 'small'],
  [20e9 + 1, 'medium', 'medium'],
  [50e9, 'medium', 'medium'],
  [50e9 + 1, 'large', 'large'],
])('%d parameters are %s', (count, size, name) => {
  expect(select(createSizedModel(count))).toMatchObject({
    id: `openclaw/${name}`,
    source: 'model-size',
    model: { size: { class: size } },
  });
});

it('shows a size that comes from a name, and selects nothing by it', () => {
  expect(select(createSizedModel(7e9, 'name'))).toMatchObject({
    id: 'openclaw/base',
    source: 'fallback',
    model: { size: { source: 'name' } },
  });
});

it('gives each level precedence over the next', () => {
  const model = { ...createSizedModel(8e9), id: 'claude-opus-4-7', familyId: 'claude', artifactDigest: WEIGHTS };
  const agents = {
    defaults: { agentProfileId: 'openclaw/medium' },
    list: [{ id: 'one', agentProfileId: 'openclaw/gpt-5' }],
  };
  const levels = [
    ['agent-explicit', 'gpt-5', () => Object.assign(agents.list[0], { agentProfileId: 'auto' })],
    ['defaults-explicit', 'medium', () => delete agents.defaults],
    ['artifact', 'large', () => delete model.artifactDigest],
    ['model', 'claude-opus-4-7', () => Object.assign(model, { id: 'claude-next' })],
    ['family', 'claude', () => delete model.familyId],
    ['model-size', 'small', () => delete model.parameters],
    ['fallback', 'base', () => {}],
  ];
  for (const [source, name, removeLevel] of levels) {
    expect(select(model, { choices: { agents }, agent: 'one' })).toMatchObject({ source, id: `openclaw/${name}` });
    removeLevel();
  }
});

it('scopes a binding to its provider', () => {
  expect(select({ id: 'claude-sonnet-4-6' }).thinkingLevel).toBe('adaptive');
  expect(select({ id: 'claude-sonnet-4-6', familyId: 'claude' }, {}, 'openrouter-api').id).toBe('openclaw/claude');
});

it("applies the driver's capabilities, even to an explicit choice", () => {
  const choices = { agents: { defaults: { agentProfileId: 'openclaw/small' } } };
  expect(select({ id: 'm' }, { choices, capabilities: { supportsToolUse: false } })).toMatchObject({
    fallbacks: [{ name: 'no-tool-use' }],
  });
  const capabilities = { supportedThinkingLevels: ['low', 'high'] };
  expect(select({ id: 'claude-sonnet-4-6' }, { capabilities })).toMatchObject({
    thinkingLevel: 'low',
    fallbacks: [{ name: 'next-lower-level' }],
  });
  expect(select({ id: 'claude-opus-4-7' }, { capabilities })).toMatchObject({
    thinkingLevel: 'low',
    fallbacks: [{ name: 'lowest-level' }],
  });
});

it.each([
  ['an unknown id', 'agentProfileId: openclaw/smal', 'did you mean "openclaw/small"'],
  ['settings with no profile', 'settings: { responseStyle: off }', 'an explicit agentProfileId'],
  [
    'a value that is not declared',
    'agentProfileId: openclaw/gpt-5\n    settings: { responseStyle: loud }',
    'friendly or off',
  ],
])('refuses choices with %s, by line and with no local path', (_, text, expected) => {
  const file = join(createTempDirectory({ 'choices.yaml': `agents:\n  defaults:\n    ${text}\n` }), 'choices.yaml');
  expect(() => readChoicesFile(file, catalog)).toThrow(new RegExp(`^choices.yaml:[34]:.*${expected}`, 's'));
});

it.each([
  ['8.0B', 8e9],
  ['494.03M', 494_030_000],
  ['1.0T', 1e12],
  ['7b-instruct', undefined],
  ['', undefined],
])('reads the size %j', (text, count) => {
  expect(parseParameterSize(text)).toBe(count);
});

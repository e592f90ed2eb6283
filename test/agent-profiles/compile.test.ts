import { expect, it } from 'vitest';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createBindingsDocument, createPackDocument } from '../support/documents.ts';
import { getCodes } from '../support/problems.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

const createPackFiles = (name, spec = {}, parent?: string) => ({
  [`${name}/profile.yaml`]: createPackDocument(`demo/${name}`, spec, parent),
});
const createBindingsFiles = (...list) => ({
  'bindings.yaml': createBindingsDocument({
    bindings: list.map(([selector, profileId = 'demo/a']) => ({ selector, profileId })),
  }),
});
const createPromptSpec = (file) => ({ common: { systemPrompt: { file } } });

function createBuilder(files) {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  const section = {
    type: 'object',
    additionalProperties: false,
    properties: { mode: { enum: ['x', 'y'] }, tags: { type: 'array' }, once: { type: 'number' } },
  };
  const own = Object.entries({ 'section.schema.json': section, ...files }).map(([path, content]) => [
    `agent-profiles/${path}`,
    content,
  ]);
  builder.addPackage('demo', Object.fromEntries(own)).spec.agentProfiles = {
    helper: 'helper/settings.ts',
    owns: {},
    section: {
      name: 'demo.example',
      schema: 'agent-profiles/section.schema.json',
      fields: { mode: { merge: 'replace' }, tags: { merge: 'append' } },
    },
  };
  return builder;
}

it.each([
  ['a missing profile.yaml', { 'a/prompt.md': 'Hello' }, 'layout'],
  ['several documents', { 'a/profile.yaml': 'a: 1\n---\nb: 2\n' }, 'yaml-feature'],
  ['an anchor', { 'a/profile.yaml': 'a: &x 1\nb: *x\n' }, 'yaml-feature'],
  [
    'a wrong version',
    { 'a/profile.yaml': { ...createPackDocument('demo/a'), apiVersion: 'agentprofiles.io/v0' } },
    'schema',
  ],
  ['a wrong kind', { 'a/profile.yaml': { ...createPackDocument('demo/a'), kind: 'Profile' } }, 'schema'],
  ['an unknown field', createPackFiles('a', { common: { thinkinglevel: 'low' } }), 'schema'],
  ['an unknown value', createPackFiles('a', { common: { thinkingLevel: 'adaptive' } }), 'schema'],
  ["a value outside its section's schema", createPackFiles('a', { 'demo.example': { mode: 'z' } }), 'schema'],
  ['a duplicate id', { ...createPackFiles('a'), 'b/profile.yaml': createPackDocument('demo/a') }, 'duplicate-id'],
  ['an unknown parent', createPackFiles('a', {}, 'demo/none'), 'dangling-reference'],
  ['a cycle', { ...createPackFiles('a', {}, 'demo/b'), ...createPackFiles('b', {}, 'demo/a') }, 'inheritance-cycle'],
  ['an absolute prompt path', createPackFiles('a', createPromptSpec({ path: '/prompt.md' })), 'invalid-prompt'],
  ['a missing prompt', createPackFiles('a', createPromptSpec({ path: 'prompt.md' })), 'invalid-prompt'],
  [
    'a prompt outside the pack',
    {
      ...createPackFiles('a', createPromptSpec({ path: '../b/prompt.md' })),
      ...createPackFiles('b'),
      'b/prompt.md': 'Hello',
    },
    'invalid-prompt',
  ],
  [
    'a prompt with two sources',
    createPackFiles('a', { common: { systemPrompt: { text: 'Hello', file: { path: 'profile.yaml' } } } }),
    'invalid-prompt',
  ],
  [
    'a digest mismatch',
    {
      ...createPackFiles('a', createPromptSpec({ path: 'prompt.md', digest: computeDigest('Other') })),
      'a/prompt.md': 'Hello',
    },
    'prompt-digest',
  ],
  ['a header in a section', createPackFiles('a', { 'else.example': { headers: { a: 'b' } } }), 'forbidden-in-pack'],
  ['a binding to an unknown profile', createBindingsFiles([{ canonicalModelId: 'm' }]), 'dangling-reference'],
  [
    'a family without its provider',
    { ...createPackFiles('a'), ...createBindingsFiles([{ canonicalModelFamilyId: 'f' }]) },
    'invalid-binding',
  ],
  [
    'two bindings at one level',
    {
      ...createPackFiles('a'),
      ...createBindingsFiles([{ canonicalModelId: 'm' }], [{ canonicalModelId: 'm', providerId: 'p' }]),
    },
    'ambiguous-binding',
  ],
  [
    'a default that is not allowed',
    createPackFiles('a', { settings: { style: { allowedValues: ['x'], default: 'y' } } }),
    'invalid-settings',
  ],
  [
    'an ambiguous inherited result',
    {
      ...createPackFiles('a', { 'demo.example': { once: 1 } }),
      ...createPackFiles('b', { 'demo.example': { once: 2 } }, 'demo/a'),
    },
    'ambiguous-inheritance',
  ],
])('rejects %s, with its location', async (_, files, code) => {
  const problems = await createBuilder(files).getProblems();
  expect(new Set(getCodes(problems))).toEqual(new Set([code]));
  expect(problems[0].file).toContain('agents/demo/agent-profiles/');
});

it('flattens field by field, and digests a prompt however it was saved', async () => {
  const catalog = await buildTestCatalog(
    createBuilder({
      ...createPackFiles('a', {
        common: { thinkingLevel: 'low', systemPrompt: { text: 'Old' } },
        'demo.example': { mode: 'x', tags: ['one'], once: 1 },
      }),
      ...createPackFiles(
        'b',
        {
          ...createPromptSpec({ path: 'prompt.md', digest: computeDigest('New\n') }),
          'demo.example': { mode: 'y', tags: ['two'] },
        },
        'demo/a',
      ),
      'b/prompt.md': '\uFEFFNew\r\n',
      ...createPackFiles('c', {}, 'demo/b'),
    }),
  );
  expect(catalog.findAgentProfile('demo/c').document).toMatchObject({
    ancestry: ['demo/b', 'demo/a'],
    thinkingLevel: 'low',
    prompt: { text: 'New\n', digest: computeDigest('New\n') },
    sections: { 'demo.example': { mode: 'y', tags: ['one', 'two'], once: 1 } },
  });
});

// Compares modelfit's reading of v1 packs and bindings with the reference parser's. Each difference that this file
// asserts is a row of a table in docs/agent-profiles.md.
import { globSync, readFileSync } from 'node:fs';
import {
  AgentProfilesError,
  parseAgentProfileV2Yaml,
  parseAgentProfileYaml,
  validateAgentProfileRegistry,
} from 'agentprofiles';
import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createBindingsDocument, createPackDocument } from '../support/documents.ts';
import { buildTestCatalog } from '../support/sandbox.ts';

const PROMPT = 'Be brief.\n';
const DIGEST = computeDigest(PROMPT);

/** A case is a function from a unique pack name to a document or its text. */
const withSpec = (spec) => (name) => createPackDocument(`acme/${name}`, spec);
const withPrompt = (systemPrompt) => withSpec({ common: { systemPrompt } });
const withFields = (fields) => (name) => ({ ...createPackDocument(`acme/${name}`), ...fields });
const withId = (template) => (name) => createPackDocument(template.replace('NAME', name));
const withText = (edit) => (name) => edit(stringify(createPackDocument(`acme/${name}`)));

const PACKS = {
  both: {
    'an empty spec.common': withSpec({}),
    ...Object.fromEntries(
      ['off', 'minimal', 'low', 'medium', 'high', 'xhigh'].map((thinkingLevel) => [
        `thinking level ${thinkingLevel}`,
        withSpec({ common: { thinkingLevel } }),
      ]),
    ),
    'a prompt text': withPrompt({ text: PROMPT }),
    'a prompt file': withPrompt({ file: { path: './prompts/system.md' } }),
    'a parent': withFields({ extends: 'acme/base' }),
    "another harness's section": withSpec({ 'harness.example.org': { modes: [1, { nested: null }] } }),
    'dots in the id': withId('acme.io/NAME.1'),
    'a BOM, CRLF and a comment': withText((text) => `\uFEFF# Comment\n${text}`.replaceAll('\n', '\r\n')),
    'an unquoted off': withText((text) => text.replace('{}', '{ thinkingLevel: off }')),
    JSON: (name) => JSON.stringify(createPackDocument(`acme/${name}`)),
  },
  neither: {
    'another kind': withFields({ kind: 'Profile' }),
    'another version': withFields({ apiVersion: 'agentprofiles.io/v2' }),
    'an unknown field': withFields({ status: {} }),
    'no namespace': withFields({ metadata: { name: 'a' } }),
    'an upper-case id': withId('Acme/NAME'),
    'a parent without a namespace': withFields({ extends: 'base' }),
    'no spec.common': withFields({ spec: {} }),
    'an unknown field in spec.common': withSpec({ common: { temperature: 1 } }),
    'a thinking level that is not portable': withSpec({ common: { thinkingLevel: 'adaptive' } }),
    'a section without a domain name': withSpec({ harness: {} }),
    'a section that is a list': withSpec({ 'example.org': [] }),
    'a prompt without a source': withPrompt({}),
    'a prompt with two sources': withPrompt({ text: PROMPT, file: { path: 'prompts/system.md' } }),
    'an empty prompt': withPrompt({ text: '' }),
    'an absolute prompt path': withPrompt({ file: { path: '/prompts/system.md' } }),
    'a prompt in another pack': withPrompt({ file: { path: '../base/prompts/system.md' } }),
    'a prompt URL': withPrompt({ file: { path: 'https://example.test/system.md' } }),
    'an empty file': withText(() => ''),
    'two documents': withText((text) => `${text}---\n${text}`),
    'a duplicate key': withText((text) => `${text}kind: AgentProfile\n`),
    'an anchor': withText((text) => text.replace('{}', '&common {}')),
  },
  modelfit: {
    settings: withSpec({ settings: { style: { allowedValues: ['a'], default: 'a' } } }),
    'a prompt digest': withPrompt({ file: { path: 'prompts/system.md', digest: DIGEST } }),
    'an underscore in the name': withId('acme/NAME_a'),
    'a section name that ends in a digit': withSpec({ 'example.v2': {} }),
    'a backslash in the prompt path': withPrompt({ file: { path: 'prompts\\system.md' } }),
    'a ".." that stays in the pack': withPrompt({ file: { path: 'prompts/../prompts/system.md' } }),
  },
  reference: {
    'two separators in a row': withId('acme/NAME--a'),
    'a long name': withId(`acme/NAME${'a'.repeat(120)}`),
    'a Windows device name': withId('con/NAME'),
    'a blank prompt': withPrompt({ text: ' ' }),
    'a tag': withText((text) => text.replace('kind: ', 'kind: !!str ')),
    'headers in a section': withSpec({ 'example.org': { headers: {} } }),
    'a missing prompt file': withPrompt({ file: { path: 'missing.md' } }),
    'an unknown parent': withFields({ extends: 'acme/missing' }),
    'a cycle': (name) => createPackDocument(`acme/${name}`, {}, `acme/${name}`),
  },
};

/** Each case is the list of selectors in one bindings file. */
const BINDINGS = {
  both: {
    'one selector of each level': [
      { artifactDigest: DIGEST },
      { canonicalModelId: 'acme/model' },
      { providerId: 'acme', canonicalModelFamilyId: 'family' },
      { modelSizeClass: 'tiny' },
    ],
  },
  neither: {
    'an empty selector': [{}],
    'a provider alone': [{ providerId: 'acme' }],
    'a family without its provider': [{ canonicalModelFamilyId: 'other' }],
    'two levels': [{ canonicalModelId: 'acme/other', modelSizeClass: 'small' }],
    'an unknown size class': [{ modelSizeClass: 'huge' }],
  },
  modelfit: { "a provider's model": [{ providerId: 'acme', canonicalModelId: 'acme/scoped' }] },
  reference: {
    'another digest algorithm': [{ artifactDigest: 'sha1:ab' }],
    'ambiguous bindings': [{ modelSizeClass: 'large' }, { modelSizeClass: 'large' }],
  },
};

function listCases(groups) {
  return Object.entries(groups)
    .flatMap(([acceptedBy, cases]) => Object.entries(cases).map(([title, input]) => ({ acceptedBy, title, input })))
    .map((each, index) => ({ ...each, name: `case-${index}` }));
}

function isAcceptedByReference(parse: () => unknown) {
  try {
    parse();
    return true;
  } catch (error) {
    if (error instanceof AgentProfilesError) return false;
    throw error;
  }
}

function createBuilder(files: [string, unknown][]) {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  const entries = [['base/profile.yaml', createPackDocument('acme/base')], ...files];
  builder.addPackage('demo', Object.fromEntries(entries.map(([path, text]) => [`agent-profiles/${path}`, text])));
  return builder;
}

const packCases = listCases(PACKS).map((each) => {
  const source = each.input(each.name);
  const text = typeof source === 'string' ? source : stringify(source);
  const files = [
    [`${each.name}/profile.yaml`, text],
    [`${each.name}/prompts/system.md`, PROMPT],
  ];
  return { ...each, files, parse: () => parseAgentProfileYaml(text) };
});
const bindingCases = listCases(BINDINGS).map((each) => {
  const bindings = each.input.map((selector) => ({ selector, profileId: 'acme/base' }));
  const files = [[`bindings/${each.name}.yaml`, createBindingsDocument({ bindings })]];
  return { ...each, files, parse: () => validateAgentProfileRegistry({ schemaVersion: 1, profiles: [], bindings }) };
});

it.each([
  ['packs', packCases],
  ['bindings', bindingCases],
])('judges %s as the reference parser does, except as documented', async (_, cases) => {
  const problems = await createBuilder(cases.flatMap(({ files }) => files)).getProblems();
  const verdicts = cases.map(({ title, files: [[path]], parse }) => {
    const isAccepted = !problems.some(({ file }) => file.endsWith(`/${path}`));
    if (isAcceptedByReference(parse)) return [title, isAccepted ? 'both' : 'reference'];
    return [title, isAccepted ? 'modelfit' : 'neither'];
  });
  expect(verdicts).toEqual(cases.map(({ title, acceptedBy }) => [title, acceptedBy]));
});

it('reads the same values as the reference parser', async () => {
  const cases = packCases.filter(({ acceptedBy }) => acceptedBy === 'both');
  const catalog = await buildTestCatalog(createBuilder(cases.flatMap(({ files }) => files)));
  for (const { parse } of cases) {
    const { metadata, extends: parent, spec } = parse();
    const { document } = catalog.findAgentProfile(`${metadata.namespace}/${metadata.name}`);
    expect([document.ancestry[0], document.thinkingLevel, document.prompt?.text]).toEqual([
      parent,
      spec.common.thinkingLevel,
      spec.common.systemPrompt && PROMPT,
    ]);
  }
});

it('ships only one pack that the reference parser rejects', () => {
  const cwd = getInstalledPath('agents');
  const rejected = globSync('*/agent-profiles/*/profile.yaml', { cwd }).filter(
    (path) => !isAcceptedByReference(() => parseAgentProfileYaml(readFileSync(`${cwd}/${path}`, 'utf8'))),
  );
  expect(rejected).toEqual(['openclaw/agent-profiles/gpt-5/profile.yaml']);
});

it('refuses a valid v2 pack with one diagnostic that names both versions', async () => {
  const common = { provider: { id: 'acme', endpoint: 'https://example.test/v1' } };
  const text = stringify({ ...createPackDocument('acme/next', { common }), apiVersion: 'agentprofiles.io/v2' });
  expect(parseAgentProfileV2Yaml(text).spec.common).toEqual(common);
  expect(await createBuilder([['next/profile.yaml', text]]).getProblems()).toMatchObject([
    { line: 1, message: expect.stringMatching(/io\/v2 pack, and modelfit reads only agentprofiles.io\/v1/) },
  ]);
});

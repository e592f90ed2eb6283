import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import validateIdentity from '../../runtime/contract/generated/validators/identity.js';
import { MAX_LIST_LENGTH, MAX_NESTING, MAX_SOURCE_BYTES } from '../../runtime/contract/limits.ts';
import { parseDocument } from '../../runtime/documents/parse.ts';
import { readDocument } from '../../runtime/documents/read-document.ts';
import { parseTimestamp } from '../../runtime/util/timestamp.ts';
import { createTempDirectory } from '../support/cli.ts';

const CLEAN = `agentRuntime: { packageId: demo, runtimeVersion: "1.10" }
inference:
  operatorProviderId: hosted
  inSandbox: { providerKey: inference }
  model:
    id: acme/alpha
  api: openai-completions
  endpoint: { url: "https://api.example/v1" }
`;

const read = (content, name = 'id.yaml') =>
  readDocument(join(createTempDirectory({ [name]: content }), name), validateIdentity, name);

function getRefusal(content, name) {
  try {
    read(content, name);
  } catch (error) {
    return error;
  }
  throw new Error('the document was accepted');
}

describe('a file as people save it reads like a clean one', () => {
  const formatJson = () => JSON.stringify(read(CLEAN), null, '\t');
  test.each([
    ['a BOM and CRLF', () => `\ufeff${CLEAN.replaceAll('\n', '\r\n')}`],
    ['old Mac line ends', () => CLEAN.replaceAll('\n', '\r')],
    ['comments and markers', () => `# mine\n---\n${CLEAN.replace('hosted', 'hosted # ours')}...\n`],
    ['a trailing separator', () => `${CLEAN}---\n`],
    ['JSON indented by tabs', formatJson, 'id.json'],
    ['JSON with comments', () => `// mine\n${formatJson().replace('{', '{ /* here */')}`, 'id.json'],
  ])('%s', (_name, content, name) => {
    expect(read(content(), name)).toEqual(read(CLEAN));
  });
});

describe('a diagnostic has a position and a cause', () => {
  test.each([
    ['an anchor', CLEAN.replace('model:', 'model: &m'), 'yaml-feature', 5],
    ['a tag', CLEAN.replace('acme/alpha', '!!str acme/alpha'), 'yaml-feature', 6],
    ['a second document', `${CLEAN}---\nother: 1\n`, 'yaml-feature', 10],
    ['a tab', CLEAN.replace('  api', '\tapi'), 'syntax', 7],
    ['a bidirectional mark', CLEAN.replace('acme/alpha', 'acme/\u202ealpha'), 'unsafe-character', 6],
    ['an escaped control', CLEAN.replace('acme/alpha', '"acme/\\e[2J"'), 'unsafe-character', 6],
    ['an empty file', '# nothing\n', 'syntax', 1],
    ['UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'encoding', 1],
    ['deep nesting', `a: ${'['.repeat(MAX_NESTING * 1000)}`, 'limit-exceeded', 1],
    ['a huge file', '#'.repeat(MAX_SOURCE_BYTES + 1), 'limit-exceeded', 1],
  ])('%s', (_name, content, code, line) => {
    expect(getRefusal(content).problems).toContainEqual(expect.objectContaining({ file: 'id.yaml', code, line }));
  });

  test('a duplicate key names both positions', () => {
    expect(getRefusal(`${CLEAN}  api: other\n`).message).toContain(
      'id.yaml:9:3: the key "api" is already set at id.yaml:7',
    );
  });

  test('a misspelt key is one diagnostic, shown on its line with the right spelling', () => {
    expect(getRefusal(CLEAN.replace('endpoint:', 'endpiont:')).message).toBe(
      [
        'id.yaml:8:3: unknown key "endpiont" [schema]',
        '  8 |   endpiont: { url: "https://api.example/v1" }',
        '    |   ^',
        '  hint: did you mean "endpoint"?',
      ].join('\n'),
    );
  });

  test('an unquoted 1.10 is an error, not 1.1', () => {
    const [problem] = getRefusal(CLEAN.replace('"1.10"', '1.10')).problems;
    expect(problem).toMatchObject({ line: 1, column: 50, hint: expect.stringContaining('quotes') });
  });

  test.each([
    'https://me:hunter2@api.example/v1',
    'https://api.example/v1?key=hunter2',
    'https://api.example/#hunter2',
  ])('%s is refused and not echoed', (url) => {
    const error = getRefusal(CLEAN.replace('https://api.example/v1', url));
    expect(error.problems[0].line).toBe(8);
    expect(error.message + JSON.stringify(error.problems)).not.toContain('hunter2');
  });

  test('a source line cannot send control sequences to the terminal', () => {
    expect(getRefusal(CLEAN.replace('api:', 'ap\u202ei:')).message).not.toContain('\u202e');
  });
});

describe('a JSON file', () => {
  const parse = (text, file = 'a.json') => parseDocument({ file, text });

  test('has the value that the YAML parser gives it', () =>
    fc.assert(
      fc.property(fc.jsonValue({ maxDepth: 4 }), (value) => {
        const text = JSON.stringify({ value, ['__proto__']: 'a": \\' }, null, 1);
        expect(parse(text)).toEqual(parse(text, 'a.yaml'));
      }),
      { seed: 18 },
    ));

  test.each([
    ['a repeated key', '{"a": {"b": ":", "b": 1}}', 'duplicate-key'],
    ['a repeated key in another spelling', '{"a": 1, "\\u0061": 2}', 'duplicate-key'],
    ['deep nesting', `${'['.repeat(MAX_NESTING * 1000)}${']'.repeat(MAX_NESTING * 1000)}`, 'limit-exceeded'],
    ['a long list', JSON.stringify(Array(MAX_LIST_LENGTH + 1).fill(0)), 'limit-exceeded'],
  ])('is refused for %s', (_name, text, code) => {
    expect(() => parse(text)).toThrow(`[${code}]`);
  });

  test('may be one string of escapes as large as the size limit', () => {
    const value = '\n'.repeat(MAX_SOURCE_BYTES / 2 - 1);
    expect(parse(JSON.stringify(value)) === value).toBe(true);
  });
});

test('formats of one timestamp agree, and ambiguous or impossible ones do not parse', () => {
  const spellings = ['2027-03-01', '2027-03-01T00:00Z', '2027-03-01 01:00:00 +01:00', '2027-02-28t19:00:00.000-0500'];
  expect(spellings.map(parseTimestamp)).toEqual(spellings.map(() => Date.UTC(2027, 2, 1)));
  for (const text of ['2027-02-30', '2027-03-01T00:00', '03/01/2027']) expect(parseTimestamp(text)).toBeNaN();
});

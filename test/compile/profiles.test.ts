import { beforeAll, describe, expect, test } from 'vitest';
import { collectProblems } from '../support/problems.ts';

const TOKEN = `sk-${'a1B2'.repeat(8)}`;
const setSetting =
  (value, key = 'field') =>
  ({ spec }) =>
    Object.assign(spec.application.input.settings, { [key]: value });
const setSelection =
  (selection) =>
  ({ spec }) =>
    Object.assign(spec.selection, selection);
const setApplication =
  (fields) =>
  ({ spec }) =>
    Object.assign(spec.application, fields);
const setRuntime =
  (fields) =>
  ({ spec }) =>
    Object.assign(spec.agentRuntime, fields);
const setObjective =
  (fields) =>
  ({ spec }) =>
    Object.assign(spec.objective, fields);

/** Name, edit, the code expected, and text that the message or hint must hold. */
const REFUSED = [
  ['a wildcard', setSelection({ modelIds: ['acme/*'] }), 'schema', 'no wildcard'],
  ['a pattern', setSelection({ modelIds: ['^acme/(a|b)$'] }), 'schema', 'no wildcard or pattern'],
  ['a prefix', setSelection({ modelIds: ['acme/alpha-'] }), 'inexact-selector'],
  ['a prefix key', setSelection({ modelIdPrefixes: ['acme'] }), 'schema', 'exact ids only'],
  ['a wildcard host', setSelection({ endpointUrls: ['https://*.example/v1'] }), 'inexact-selector'],
  ['providerIds', setSelection({ providerIds: ['hosted'] }), 'schema', 'operatorProviderIds (what the operator chose)'],
  ['a router', setSelection({ operatorProviderIds: ['hosted', 'router'] }), 'router-route'],
  ['a router behind the gateway', setSelection({ gatewayProviderIds: ['router'] }), 'router-route'],
  ['a version range', setRuntime({ runtimeVersions: ['>=1.0.0'] }), 'schema', 'no range'],
  ['a version wildcard', setRuntime({ runtimeVersions: ['1.x'] }), 'schema', 'no range'],
  ['a version as a number', setRuntime({ runtimeVersions: [1.1] }), 'schema', 'quotes'],
  ['an unpinned version', setRuntime({ runtimeVersions: ['1.0.1'] }), 'unpinned-version'],
  ["another package's id", setRuntime({ packageId: 'other' }), 'layout'],
  ['a later package contract', setRuntime({ packageContract: 2 }), 'schema'],
  ['a later schema', (profile) => Object.assign(profile, { apiVersion: 'modelfit/v9' }), 'schema'],
  ['source code', setSetting('() => process.exit(1)'), 'executable-input', 'executable source'],
  ['Python', setSetting('import os; os.remove(x)'), 'executable-input', 'executable source'],
  ['a script key', setSetting('anything', 'script'), 'executable-input'],
  ['a pipe to a shell', setSetting('cat x | sh'), 'executable-input', 'shell fragment'],
  ['a substitution', setSetting(['$(id)']), 'executable-input', 'shell fragment'],
  ['a bang command', setSetting('!id'), 'executable-input', 'shell fragment'],
  ['a template', setSetting('run {{ name }}'), 'executable-input', 'template'],
  ['an expansion', setSetting('$HOME/x'), 'executable-input', 'environment'],
  ['an expansion in a key', setSetting(1, '%APPDATA%'), 'executable-input', 'environment'],
  ['a token', setSetting(TOKEN), 'credential-input'],
  ['a secret by its key', setSetting('hunter2', 'apiKey'), 'credential-input'],
  ['a token in prose', setObjective({ removalCondition: `try ${TOKEN}` }), 'credential-input'],
  ['a policy patch', setSetting({ allow: ['all'] }, 'networkPolicy'), 'policy-input'],
  ['a remote artifact', setSetting('https://example.com/plugin.js'), 'remote-artifact', 'remote'],
  ['a mutable artifact', setSetting('plugin@latest'), 'remote-artifact', 'mutable'],
  ['a control character', setSetting('a\u0007b'), 'unsafe-character', 'U+0007'],
  ['a bidirectional character', setSetting('a\u2066b'), 'unsafe-character', 'U+2066'],
  [
    'an unknown contract',
    setApplication({ contractId: 'demo.setings' }),
    'unknown-contract',
    'did you mean "demo.settings"',
  ],
  ['an unknown contract version', setApplication({ contractVersion: 2 }), 'unknown-contract', 'expected version 1'],
  [
    "input outside the contract's schema",
    setApplication({ input: { setings: {} } }),
    'schema',
    'did you mean "settings"',
  ],
  [
    'missing acceptance criteria',
    setObjective({ acceptanceCriteriaRef: 'acceptance/basik.yaml' }),
    'dangling-reference',
    'basic.yaml',
  ],
  ['a path out of the package', setObjective({ acceptanceCriteriaRef: '../../x.yaml' }), 'schema', 'no ".."'],
];

const ACCEPTED = [
  ['the placeholder', setSetting('[content]', 'rejectedExecutePlaceholder')],
  ['an alias key', setSetting('openrouter:acme/alpha-1.5:free')],
  ['a token field', setSetting('max_tokens', 'maxTokensField')],
  ['a tool name', setSetting(['exec', 'run', 'import'], 'tools')],
  [
    'ordinary prose',
    setObjective({ observedInvalidState: 'It runs `echo $HOME && true`; see https://example.com/a (token: lost).' }),
  ],
];

describe('profile rules', () => {
  const cases = [...REFUSED, ...ACCEPTED];
  let problems = [];
  const getCaseDiagnostics = (name) =>
    problems.filter(({ file }) => file.endsWith(`/case-${cases.findIndex(([known]) => known === name)}.yaml`));

  beforeAll(async () => {
    problems = await collectProblems((builder) => {
      for (const [index, [, edit]] of cases.entries()) edit(builder.addProfile({ id: `case-${index}` }));
    });
  });

  test.each(REFUSED.map(([name, , code, text = '']) => [name, code, text]))('refuses %s', (name, code, text) => {
    const [problem, ...others] = getCaseDiagnostics(name);
    expect(others).toEqual([]);
    expect(problem.code).toBe(code);
    expect(`${problem.message} ${problem.hint}`).toContain(text);
  });

  test.each(ACCEPTED)('accepts %s', (name) => {
    expect(getCaseDiagnostics(name)).toEqual([]);
  });

  test('no credential is echoed', () => {
    expect(JSON.stringify(problems)).not.toMatch(/a1B2|hunter2/);
  });

  test('problems are sorted, and point into the line that they quote', () => {
    const files = problems.map(({ file }) => file);
    expect(files).toEqual(files.toSorted());
    const [{ source, column }] = getCaseDiagnostics('a prefix');
    expect(source.slice(column - 1)).toBe('acme/alpha-');
  });
});

test('a typo does not hide a credential in the same file', async () => {
  const problems = await collectProblems((builder) => {
    builder.addProfile({ input: { settings: { password: 'x' } }, selection: { inferenceApi: ['a'] } });
  });
  expect(problems.map(({ code }) => code)).toEqual(['schema', 'credential-input']);
});

test('a duplicate id names both locations', async () => {
  const [problem] = await collectProblems((builder) => {
    builder.files.set('agents/demo/optimizations/profiles/duplicate.yml', builder.addProfile({ id: 'alpha' }));
  });
  expect(problem).toMatchObject({
    code: 'duplicate-id',
    file: 'agents/demo/optimizations/profiles/duplicate.yml',
    line: 4,
  });
  expect(problem.message).toContain('agents/demo/optimizations/profiles/alpha.yaml:4');
});

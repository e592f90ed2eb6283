import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { createDraftManifest } from '../../generator/authoring/templates.ts';
import { loadDomainProfiles } from '../../generator/compile/domain-profiles/load.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import validateProfile from '../../runtime/contract/generated/validators/domain-profile.js';
import { MAX_DOMAIN_FILE_BYTES, MAX_DOMAIN_PROFILES } from '../../runtime/contract/limits.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createOverlayText, loadDomainProfile, loadDrafts } from './support.ts';

const DRAFT = createDraftManifest('notes');
const V1 = readFileSync(new URL('v1-manifest.toml', import.meta.url), 'utf8');
const addBomAndCrlf = (text: string) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

/** Each problem as "code: the text that it points at". */
function describeDiagnostics(files: Record<string, string | Uint8Array>) {
  const { diagnostics } = loadDrafts(files);
  return diagnostics.map(({ code, source, column }) => `${code}: ${source?.slice(column - 1) ?? ''}`);
}

describe('loading', () => {
  it('gives records that fit their schema', () => {
    const overlay = createOverlayText('node-cli', '[artifacts]\nrequired = ["NOTICE"]');
    const files = { 'notes/manifest.toml': DRAFT, 'site/manifest.toml': V1, 'node-cli/overlay.toml': overlay };
    const { profiles, diagnostics } = loadDrafts(files);
    expect(diagnostics).toEqual([]);
    expect(profiles.filter((profile) => validateProfile(profile)).map(({ id, status }) => `${id} ${status}`)).toEqual([
      'node-cli admitted',
      'node-service admitted',
      'python-cli admitted',
      'notes draft',
      'site draft',
      'stricter draft',
    ]);
  });

  it('forces a draft that says it is admitted back to draft', () => {
    const profile = loadDomainProfile('site', { 'site/manifest.toml': V1 });
    expect(profile).toMatchObject({ status: 'draft', source: 'local', assuranceCeiling: 'static' });
    expect(profile.warnings).toEqual([expect.stringContaining('profile_not_admitted')]);
    expect(profile.checks[0]?.repairTargets).toEqual(['index.html']);
  });

  it("names a draft by its exact bytes, and the catalog's own by its text", () => {
    const load = (text: string) => {
      const root = createTempDirectory({ 'agents/_catalog/domains/notes/manifest.toml': text });
      return [loadDomainProfiles({ root }).profiles[0], loadDomainProfile('notes', { 'notes/manifest.toml': text })];
    };
    const [[own, draft], [windowsOwn, windowsDraft]] = [load(DRAFT), load(addBomAndCrlf(DRAFT))];
    expect(windowsOwn).toEqual(own);
    expect(windowsDraft).toEqual({ ...draft, hash: expect.not.stringContaining(String(draft?.hash)) });
  });

  it('finds nothing where there is no profiles directory, and refuses a root that is missing', () => {
    const root = createTempDirectory();
    expect(loadDomainProfiles({ root, extensionRoot: root })).toEqual({ profiles: [], diagnostics: [] });
    const { diagnostics } = loadDomainProfiles({ root, extensionRoot: join(root, 'typo') });
    expect(diagnostics).toMatchObject([{ code: 'domain-layout' }]);
  });

  it('follows no link', () => {
    const outside = createTempDirectory({ 'manifest.toml': DRAFT });
    const extensionRoot = createTempDirectory({ 'profiles/other/README.md': '' });
    symlinkSync(outside, join(extensionRoot, 'profiles/notes'));
    symlinkSync(join(outside, 'manifest.toml'), join(extensionRoot, 'profiles/other/manifest.toml'));
    const { profiles, diagnostics } = loadDomainProfiles({ root: getInstalledPath(), extensionRoot });
    expect(profiles.filter(({ source }) => source === 'local')).toEqual([]);
    expect(diagnostics).toMatchObject([
      { code: 'domain-layout', file: join(extensionRoot, 'profiles/other/manifest.toml') },
    ]);
  });

  it.each([
    ['limit-exceeded', { 'notes/manifest.toml': DRAFT.padEnd(MAX_DOMAIN_FILE_BYTES + 1, '#') }],
    ['limit-exceeded', { 'notes/manifest.toml': `${'a.'.repeat(50_000)}a = 1` }],
    ['limit-exceeded', Object.fromEntries(Array.from({ length: MAX_DOMAIN_PROFILES + 1 }, (_, n) => [`p${n}/a`, '']))],
    ['encoding', { 'notes/manifest.toml': Buffer.from(`\uFEFF${DRAFT}`, 'utf16le') }],
    ['domain-layout', { 'notes/manifest.toml.txt': DRAFT }],
    ['domain-id', { 'node-cli/manifest.toml': createDraftManifest('node-cli') }],
  ])('refuses a whole file or directory with %s (%#)', (code, files) => {
    expect(loadDrafts(files).diagnostics).toMatchObject([{ code }]);
  });
});

describe('a manifest', () => {
  const createGroupText = (fields: string) =>
    `required = ["README.md"]\ngroups = [{ id = "g", cardinality = "either_of", ${fields} }]`;

  it.each([
    ['intent = "create"', 'intent = "make"', 'schema: "make"'],
    ['display_name', 'displayname', 'schema: displayname = "notes"'],
    ['display_name = "notes"', 'display_name = "a\\u202eb"', 'unsafe-character: "a\\u202eb"'],
    ['id = "notes"', 'id = "other"', 'domain-id: "other"'],
    ['task_family = "unknown"', '', 'domain-rule: [metadata]'],
    ['"unknown"', '"Quizz"', 'domain-rule: "Quizz"'],
    ['[plan]', '[plan]\nprofile = "notes"', 'domain-rule: profile = "notes"'],
    [
      '"{goal}" }',
      '"{goal}" }, { id = "implementation", prompt = "x" }',
      'domain-rule: "implementation", prompt = "x" }]',
    ],
    ['"{goal}"', '"{home}"', 'domain-rule: "{home}" }]'],
    ['"{goal}"', '"Sum the sales"', 'domain-rule: "Sum the sales" }]'],
    ['required = ["README.md"]', 'required = ["../up"]', 'schema: "../up"]'],
    ['required = ["README.md"]', 'required = ["/etc/hosts"]', 'schema: "/etc/hosts"]'],
    [
      'required = ["README.md"]',
      createGroupText('preferred = "a", paths = ["a", "README.md"]'),
      'domain-rule: "README.md"] }]',
    ],
    ['required = ["README.md"]', createGroupText('paths = ["a", "b"], preferred = "c"'), 'domain-rule: "c" }]'],
    ['"always" }', '"always", values = ["x"] }', 'domain-rule: { condition = "always", values = ["x"] }]'],
    ['"always"', '"goal_signal"', 'domain-rule: { condition = "goal_signal" }]'],
    ['"scaffold_files_present"', '"command_check"', 'domain-check-unknown: "command_check"'],
    ['{ files = ["README.md"] }', '{ files = "README.md" }', 'schema: "README.md" }'],
    ['{ files = ["README.md"] }', '{ files = ["a"], argv = ["sh"] }', 'schema: argv = ["sh"] }'],
    ['params = { files = ["README.md"] }', '', 'schema: [[checks.final]]'],
    ['params =', 'phases = ["later"]\nparams =', 'domain-rule: "later"]'],
  ])('is rejected at the invalid value when %j becomes %j', (from, to, problem) => {
    expect(describeDiagnostics({ 'notes/manifest.toml': DRAFT.replace(from, to) })).toEqual([problem]);
  });

  it.each([
    ['profile = "site"', 'profile = "other"', 'domain-id: "other"'],
    ['style = "default"', '', 'domain-rule: [plan]'],
    ['[evidence_targets]', '[evidence_targets]\nsource = "evidence_knowledge"', 'domain-rule: [evidence_targets]'],
    ['mappings.scaffold_files_present', 'mappings.other', 'domain-rule: mappings.other = ["index.html"]'],
  ])('in format v1 is refused when %j becomes %j', (from, to, problem) => {
    expect(describeDiagnostics({ 'site/manifest.toml': V1.replace(from, to) })).toEqual([problem]);
  });

  it('has all its diagnostics reported at once, with lines and hints', () => {
    const text = DRAFT.replace('id = "notes"', 'id = "note"').replace('files_present', 'file_present');
    expect(loadDrafts({ 'notes/manifest.toml': addBomAndCrlf(text) }).diagnostics).toMatchObject([
      { line: 2, column: 6 },
      { line: 22, column: 6, hint: 'did you mean "scaffold_files_present"?' },
    ]);
  });

  it.each([
    ['intent = create', { code: 'syntax', line: 10, column: 10 }],
    ['intent = "create"\nintent = "fix"', { code: 'duplicate-key', line: 11, column: 1 }],
  ])('must be TOML: %j', (line, problem) => {
    const { diagnostics } = loadDrafts({ 'notes/manifest.toml': DRAFT.replace('intent = "create"', line) });
    expect(diagnostics).toMatchObject([problem]);
  });

  it('never has a credential echoed', () => {
    const key = `sk-${'a'.repeat(24)}`;
    for (const line of [`api_key = "${key}"`, `api_key = ${key}`, `api_key = "${key}"\n= 1`]) {
      const { diagnostics } = loadDrafts({ 'notes/manifest.toml': `${line}\n${DRAFT}` });
      expect(diagnostics).toHaveLength(1);
      expect(JSON.stringify(diagnostics)).not.toContain(key);
    }
  });
});

describe('an overlay', () => {
  const ARTIFACT = '[artifacts]\nrequired = ["NOTICE"]';
  const CHECK = '[[checks.legal]]\nid = "file_contains"\nparams = { path = "NOTICE", text = "MIT" }';
  const VARIANT = 'triggers = [{ condition = "always" }]\nmessages.text = "Be brief."';

  it('makes a separate draft, and leaves its base as it was', () => {
    const base = loadDomainProfile('node-cli');
    const additions = `${ARTIFACT}\n${CHECK}\n[guidance.variants.brief]\n${VARIANT}`;
    const files = { 'node-cli/overlay.toml': createOverlayText('node-cli', additions) };
    expect(loadDomainProfile('node-cli', files)).toEqual(base);
    expect(loadDomainProfile('stricter', files)).toMatchObject({
      status: 'draft',
      base: 'node-cli',
      assuranceCeiling: 'static',
      plan: base.plan,
      artifacts: { required: ['cli.js', 'NOTICE'] },
      guidance: [...base.guidance, { name: 'brief' }],
      checks: [...base.checks, { id: 'file_contains' }],
    });
  });

  it.each([
    ['', 'domain-rule: [overlay]'],
    ['[artifacts]\nrequired = ["cli.js"]', 'overlay-not-additive: "cli.js"]'],
    [`[guidance.variants.command]\n${VARIANT}`, 'overlay-not-additive: [guidance.variants.command]'],
    [CHECK.replace('legal', 'build'), 'overlay-not-additive: [[checks.build]]'],
    ['[[checks.lax]]\nid = "node_tests_pass"\nparams.timeout_seconds = 600', 'overlay-not-additive: "node_tests_pass"'],
    [`${CHECK}\n${CHECK}`, 'domain-rule: "file_contains"'],
    [`${CHECK}\nphases = ["later"]`, 'domain-rule: "later"]'],
    [`${ARTIFACT}\nremove = ["cli.js"]`, 'schema: remove = ["cli.js"]'],
    [`${ARTIFACT}\n[plan]\nintent = "fix"`, 'schema: [plan]'],
    [`${ARTIFACT}\n[evidence_targets.mappings]\ncli_probe = ["NOTICE"]`, 'domain-rule: cli_probe = ["NOTICE"]'],
  ])('is refused for %j', (additions, problem) => {
    expect(describeDiagnostics({ 'node-cli/overlay.toml': createOverlayText('node-cli', additions) })).toEqual([
      problem,
    ]);
  });

  it.each([
    ['"additive"', '"replace"', 'schema: "replace"'],
    ['"draft"', '"admitted"', 'schema: "admitted"'],
    ['"stricter"', '"node-cli"', 'domain-id: "node-cli"'],
    ['"node-cli"', '"python-cli"', 'overlay-base: "python-cli"'],
  ])('is refused when %s becomes %s', (from, to, problem) => {
    const overlay = createOverlayText('node-cli', ARTIFACT).replace(from, to);
    expect(describeDiagnostics({ 'node-cli/overlay.toml': overlay })).toEqual([problem]);
  });

  it('adds to no draft and to no other overlay, and shares its id with none', () => {
    const createSecondOverlay = (base: string) =>
      createOverlayText(base, ARTIFACT).replace('id = "stricter"', 'id = "second"');
    expect(
      describeDiagnostics({
        'node-cli/overlay.toml': createOverlayText('node-cli', ARTIFACT),
        'notes/manifest.toml': DRAFT,
        'notes/overlay.toml': createSecondOverlay('notes'),
        'python-cli/overlay.toml': createOverlayText('python-cli', ARTIFACT),
        'stricter/overlay.toml': createSecondOverlay('stricter'),
      }),
    ).toEqual(['overlay-base: "notes"', 'domain-id: "stricter"', 'overlay-base: "stricter"']);
  });
});

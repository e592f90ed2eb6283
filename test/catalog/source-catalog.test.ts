import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { beforeEach, describe, expect, it } from 'vitest';
import { SourceCatalog } from '../../generator/catalog/source-catalog.ts';
import { openTemporaryCatalog } from '../../generator/catalog/temporary-catalog.ts';
import { writeAllOrNone } from '../../generator/catalog/write-edits.ts';
import { CatalogBuilder, createProfileDocument } from '../support/catalog-builder.ts';
import { createTempDirectory, readFilesRecursively } from '../support/cli.ts';

const getProfilePath = (id) => `agents/demo/optimizations/profiles/${id}.yaml`;
const createProfileEdit = (id, options = {}) => [getProfilePath(id), dump(createProfileDocument({ id, ...options }))];
const listProfileIds = (catalog) => [...catalog.packages[0].profiles.keys()];

describe('a catalog with one admitted profile', () => {
  let root: string;
  let originalFiles: Record<string, string>;
  let catalog: SourceCatalog;

  beforeEach(async () => {
    const builder = new CatalogBuilder(createTempDirectory());
    builder.admit(builder.addProfile({ id: 'first' }), {
      id: 'entry',
      receipt: { observedAt: '2027-01-01T01:00:00+01:00' },
    });
    root = await builder.write();
    originalFiles = readFilesRecursively(root);
    catalog = await SourceCatalog.open({ root, evidenceOnly: true });
  });

  it('compiles added, replaced and deleted files without writing them', async () => {
    const added = await catalog.withEdits(new Map([createProfileEdit('second')]));
    expect(listProfileIds(added)).toEqual(['first', 'second']);
    const replaced = await added.withEdits(new Map([createProfileEdit('first', { models: ['acme/beta'] })]));
    const summary = replaced.packages[0].profiles.get('first');
    expect(replaced.getDocument(summary).spec.selection.modelIds).toEqual(['acme/beta']);
    expect(listProfileIds(await replaced.withEdits(new Map([[getProfilePath('first'), null]])))).toEqual(['second']);
    expect(listProfileIds(catalog)).toEqual(['first']);
    expect(readFilesRecursively(root)).toEqual(originalFiles);
  });

  it('writes the edits that were proposed earlier together with the last ones', async () => {
    const proposed = await catalog.withEdits(new Map([createProfileEdit('second')]));
    await proposed.writeEdits(new Map([[getProfilePath('first'), null]]));
    const { [getProfilePath('first')]: _, ...otherFiles } = originalFiles;
    expect(readFilesRecursively(root)).toEqual({ ...otherFiles, ...Object.fromEntries([createProfileEdit('second')]) });
  });

  it('reports the line of an invalid edit, and writes none of the edits', async () => {
    const edits = new Map([createProfileEdit('valid'), createProfileEdit('invalid', { contractId: 'demo.typo' })]);
    await expect(catalog.writeEdits(edits)).rejects.toMatchObject({
      problems: [{ file: getProfilePath('invalid'), code: 'unknown-contract', source: '    contractId: demo.typo' }],
    });
    expect(readFilesRecursively(root)).toEqual(originalFiles);
  });

  it('is blocked by an error that an edit causes in another file, unless blockOn is "edited"', async () => {
    const edits = new Map([['agents/demo/optimizations/acceptance/basic.yaml', null]]);
    await expect(catalog.writeEdits(edits)).rejects.toMatchObject({ code: 'dangling-reference' });
    expect((await catalog.writeEdits(edits, { blockOn: 'edited' })).diagnostics).toHaveLength(1);
  });

  it('is not blocked by a diagnostic that isTolerated accepts', async () => {
    const edits = new Map([createProfileEdit('invalid', { contractId: 'demo.typo' })]);
    await catalog.writeEdits(edits, { isTolerated: ({ code }) => code === 'unknown-contract' });
    expect(readFilesRecursively(root)).toMatchObject(Object.fromEntries(edits));
  });

  it('is not blocked by an existing error, unless it is in an edited file and blockOn is not "new"', async () => {
    const [file, text] = createProfileEdit('invalid', { contractId: 'demo.typo' });
    writeFileSync(join(root, file), text);
    const invalid = await SourceCatalog.open({ root, evidenceOnly: true });
    await invalid.writeEdits(new Map([createProfileEdit('second')]));
    const edits = new Map([[file, `# A comment.\n${text}`]]);
    await expect(invalid.writeEdits(edits)).rejects.toMatchObject({ code: 'unknown-contract' });
    await invalid.writeEdits(edits, { blockOn: 'new' });
    expect(readFilesRecursively(root)).toMatchObject(Object.fromEntries([createProfileEdit('second'), ...edits]));
  });

  it('does not write beneath a symbolic link', async () => {
    const outside = createTempDirectory();
    symlinkSync(outside, join(root, 'agents/demo/optimizations/profiles/linked'));
    const linked = await SourceCatalog.open({ root, evidenceOnly: true });
    const edits = new Map([[getProfilePath('linked/second'), createProfileEdit('second')[1]]]);
    await expect(linked.writeEdits(edits)).rejects.toMatchObject({ code: 'symlink' });
    expect(readFilesRecursively(outside)).toEqual({});
  });

  it('returns a normalized document, and rejects one that changed after compilation', async () => {
    const complete = await SourceCatalog.open({ root });
    const [{ receipts, profiles }] = complete.packages;
    expect(complete.getDocument(receipts.get('entry.receipt')).spec.observedAt).toBe('2027-01-01T00:00:00Z');
    writeFileSync(join(root, getProfilePath('first')), createProfileEdit('first', { models: ['acme/beta'] })[1]);
    expect(() => complete.getDocument(profiles.get('first'))).toThrow(/changed after it was compiled/);
  });

  it('loads a proposed Domain Profile from an extension root that does not exist yet', async () => {
    const extensionRoot = join(createTempDirectory(), 'drafts');
    const drafts = await SourceCatalog.open({ root, extensionRoot, evidenceOnly: true });
    const file = join(extensionRoot, 'profiles/notes/manifest.toml');
    const error = await drafts.writeEdits(new Map([[file, '[metadata]\nid = 1\n']])).catch((cause) => cause);
    expect(error.problems).toContainEqual(expect.objectContaining({ file, code: 'schema', line: 2 }));
    expect(existsSync(extensionRoot)).toBe(false);
  });

  it('builds a temporary bundle with proposed edits, and deletes it on close', async () => {
    const temporary = await openTemporaryCatalog(root, { overlay: new Map([createProfileEdit('second')]) });
    expect(listProfileIds(temporary)).toEqual(['first', 'second']);
    expect(Object.values(readFilesRecursively(temporary.directory)).join()).toContain('Profile second');
    temporary.close();
    expect(existsSync(temporary.directory)).toBe(false);
    expect(readFilesRecursively(root)).toEqual(originalFiles);
  });
});

it('creates a catalog whose package and helpers exist only as edits', async () => {
  const sources = readFilesRecursively(await new CatalogBuilder(createTempDirectory()).write());
  const root = join(createTempDirectory(), 'new');
  await expect(SourceCatalog.open({ root })).rejects.toMatchObject({ code: 'layout' });
  const empty = await SourceCatalog.open({ root, allowMissing: true });
  const invalidSources = { ...sources, 'agents/demo/helper/route.ts': 'const = 1;' };
  await expect(empty.writeEdits(new Map(Object.entries(invalidSources)))).rejects.toMatchObject({
    code: 'module-error',
  });
  expect(existsSync(root)).toBe(false);
  await empty.writeEdits(new Map(Object.entries(sources)));
  expect(readFilesRecursively(root)).toEqual(sources);
});

it.each(['regular-file/child.txt', 'directory'])('changes no file when the write of %s fails', async (file) => {
  const files = { 'replaced.txt': 'old', 'deleted.txt': 'old', 'regular-file': '', 'directory/file': '' };
  const root = createTempDirectory(files);
  const edits = { 'replaced.txt': 'new', 'deleted.txt': null, 'new/added.txt': 'new', [file]: 'new' };
  await expect(writeAllOrNone(root, new Map(Object.entries(edits)))).rejects.toThrow(`cannot write ${file}`);
  expect(readFilesRecursively(root)).toEqual(files);
  expect(existsSync(join(root, 'new'))).toBe(false);
});

it('leaves no source, directory or file that git would add, if it is killed while staging new files', async () => {
  const root = createTempDirectory({ 'agents/existing.txt': '' });
  const writing = writeAllOrNone(root, new Map(['agents/a.txt', 'agents/b/c.txt'].map((file) => [file, 'new'])));
  const [stagingDirectory, ...otherNames] = readdirSync(join(root, 'agents')).sort();
  expect(otherNames).toEqual(['existing.txt']);
  expect(stagingDirectory).toMatch(/^\./);
  expect(readFileSync(join(root, 'agents', stagingDirectory, '.gitignore'), 'utf8')).toBe('*\n');
  await writing;
  expect(readdirSync(join(root, 'agents')).sort()).toEqual(['a.txt', 'b', 'existing.txt']);
});

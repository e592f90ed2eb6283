import { expect, it } from 'vitest';
import { createDraftManifest } from '../../generator/authoring/templates.ts';
import { getDomainPath } from '../../runtime/contract/bundle-paths.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';

const MANIFEST = 'agents/_catalog/domains/notes/manifest.toml';

function createCatalogWithTask(domain: string) {
  const builder = new CatalogBuilder(createTempDirectory());
  builder.files.set(MANIFEST, createDraftManifest('notes'));
  builder.files.get('agents/demo/optimizations/acceptance/basic.yaml').spec.tasks = [{ domain, goal: 'Take notes.' }];
  return builder;
}

it("seals the catalog's own Domain Profiles", async () => {
  const { catalog } = await createCatalogWithTask('notes').build();
  expect(catalog.readJson(getDomainPath('notes'))).toMatchObject({ id: 'notes', source: 'embedded', path: MANIFEST });
});

it('reports a broken manifest, and not the tasks that name it', async () => {
  const builder = createCatalogWithTask('notes');
  builder.files.set(MANIFEST, createDraftManifest('notes').replace('"create"', '"make"'));
  expect(await builder.getProblems()).toMatchObject([{ file: MANIFEST, line: 10, code: 'schema' }]);
});

it('knows a draft only in a build with its extension root', async () => {
  const builder = createCatalogWithTask('site');
  const extensionRoot = createTempDirectory({ 'profiles/site/manifest.toml': createDraftManifest('site') });
  const { catalog } = await builder.build({ extensionRoot });
  expect(catalog.holdsDrafts).toBe(true);
  expect(catalog.readJson(getDomainPath('site'))).toMatchObject({
    status: 'draft',
    path: 'profiles/site/manifest.toml',
  });
  expect(await builder.getProblems()).toMatchObject([{ code: 'dangling-reference' }]);
});

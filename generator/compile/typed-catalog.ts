import { readFileSync } from 'node:fs';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { getInstalledPath } from '../util/installation.ts';
import { toCanonicalJson } from '../util/json.ts';
import type { BuildCache } from './cache.ts';
import type { CatalogPackage } from './catalog-package.ts';

/**
 * Returns the text of lib/catalog.d.ts: the package and profile ids of `packages` as literal unions, and the input type
 * of each contract. It extends the interfaces of the template that the toolchain generates.
 */
export async function generateTypedCatalog(packages: readonly CatalogPackage[], cache: BuildCache): Promise<string> {
  const contracts = packages.flatMap(({ id: packageId, record }) =>
    record.contracts.map(({ id, version, inputSchema }) => ({ key: `${packageId} ${id} ${version}`, inputSchema })),
  );
  const inputTypes = await Promise.all(
    contracts.map(({ key, inputSchema }) => generateInputTypes(key, inputSchema, cache)),
  );
  const profileIdMembers = packages.map(({ id, profiles }) =>
    formatMember(id, formatUnion([...profiles.keys()].sort())),
  );
  const inputMembers = contracts.map(({ key }, index) => formatMember(key, `Contract${index}.Input`));
  return [
    readFileSync(getInstalledPath('dist/catalog-template.d.ts'), 'utf8'),
    `export interface ProfileIdsByPackage {\n${profileIdMembers.join('')}}\n`,
    `export interface InputsByContract {\n${inputMembers.join('')}}\n`,
    ...inputTypes.map((types, index) => `declare namespace Contract${index} {\n${types}}\n`),
  ].join('\n');
}

/** Returns the declaration of `Input` for `schema`. The generator is imported only on a cache miss. */
async function generateInputTypes(contractKey: string, schema: object, cache: BuildCache): Promise<string> {
  const json = toCanonicalJson(schema);
  const cacheKey = `input-types ${contractKey}`;
  const fingerprint = computeSha256Hex(json);
  const cached = cache.get<string>(cacheKey, fingerprint);
  if (cached !== undefined) return cached;

  const { compile } = await import('json-schema-to-typescript');
  const types = await compile({ ...(JSON.parse(json) as object), title: 'Input' }, 'Input', {
    bannerComment: '',
    ignoreMinAndMaxItems: true,
    // The schema is a package author's, so it must not make the build read a file or a URL.
    $refOptions: { resolve: { external: false } },
  });
  return cache.set(cacheKey, fingerprint, types);
}

function formatUnion(ids: readonly string[]): string {
  return ids.map((id) => JSON.stringify(id)).join(' | ') || 'never';
}

function formatMember(name: string, type: string): string {
  return `  ${JSON.stringify(name)}: ${type};\n`;
}

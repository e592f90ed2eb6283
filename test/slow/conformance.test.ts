import { cpSync, globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, it } from 'vitest';
import { checkConformance } from '../../generator/authoring/conformance.ts';
import { CONFORMANCE_CHECKS } from '../../generator/authoring/conformance-checks.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';
import { RUNTIMES } from '../support/runtimes.ts';

/** Copies a shipped package. The profiles that select on servers grow with the matrix, so all but one are extended cases. */
function copyPackage(packageId) {
  const source = getInstalledPath('agents', packageId);
  const [, ...extendedFiles] = globSync('optimizations/profiles/*.yaml', { cwd: source })
    .map((path) => join(source, path))
    .filter((file) => load(readFileSync(file, 'utf8')).spec.selection.servers)
    .sort();
  const omittedFiles = new Set(extendedFiles).difference(new Set(selectExtendedCases(...extendedFiles)));
  const directory = join(createTempDirectory(), 'agents', packageId);
  cpSync(source, directory, { recursive: true, filter: (file) => !omittedFiles.has(file) });
  return directory;
}

it.each(RUNTIMES.map(({ packageId }) => packageId))(
  '%s passes every check, for its route and its profiles',
  async (packageId) => {
    const { results } = await checkConformance(copyPackage(packageId));
    expect(results.filter(({ fault }) => fault)).toEqual([]);
    expect(new Set(results.map(({ check }) => check))).toEqual(new Set(Object.keys(CONFORMANCE_CHECKS)));
  },
);

import { CatalogBuilder } from './catalog-builder.ts';
import { createTempDirectory } from './cli.ts';

/** The problems of a demo catalog after `arrange`, which may call `await builder.write()` to pin digests first. */
export async function collectProblems(arrange, options = {}) {
  const builder = new CatalogBuilder(createTempDirectory());
  await arrange(builder);
  return builder.getProblems(options);
}

export const getCodes = (problems) => problems.map(({ code }) => code);

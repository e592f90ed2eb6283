import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';

const EXECUTABLE = getInstalledPath('.cache/agents/opencode-1.19.6/node_modules/.bin/opencode');

const HEADER = `// Generated from the pinned opencode by test/live/opencode-catalog.test.ts. Run that test with --update to regenerate it.

interface Endpoint {
  /** The client library. */
  readonly npm?: string;
  /** The base URL. */
  readonly api?: string;
}

interface BuiltInProvider extends Endpoint {
  readonly env: readonly string[];
  /** The models that have another endpoint. \`modelIds\` is separated by spaces. */
  readonly exceptions?: readonly (Endpoint & { readonly modelIds: string })[];
}
`;

/** Returns the catalog that the executable embeds as an object literal. */
function readEmbeddedCatalog() {
  const source = readFileSync(EXECUTABLE, 'latin1');
  const startIndex = source.search(/\{"?[\w.-]+"?:\{id:"[\w.-]+",env:\[/);
  let depth = 0;
  for (const { 0: token, index } of source.slice(startIndex).matchAll(/(["'`])(?:\\.|(?!\1)[^\\])*\1|[{}]/g)) {
    depth += { '{': 1, '}': -1 }[token] ?? 0;
    if (depth === 0) return runInNewContext(`(${source.slice(startIndex, startIndex + index + 1)})`);
  }
}

function formatProvider({ id, env, npm, api, models }) {
  const modelsByEndpoint = Map.groupBy(
    Object.values(models).filter(({ provider }) => provider?.npm || provider?.api),
    ({ provider }) => JSON.stringify({ npm: provider.npm, api: provider.api }),
  );
  const exceptions = [...modelsByEndpoint].map(([endpoint, group]) => ({
    ...JSON.parse(endpoint),
    modelIds: group.map((model) => model.id).join(' '),
  }));
  return `  "${id}": ${JSON.stringify({ env, npm, api, ...(exceptions.length > 0 && { exceptions }) })},\n`;
}

test("the table of built-in providers equals the installed opencode's catalog", async () => {
  const providers = Object.values(readEmbeddedCatalog()).map(formatProvider).sort();
  await expect(`${HEADER}
// biome-ignore-start lint/suspicious/noTemplateCurlyInString: opencode expands these variables
// biome-ignore format: one provider per line
export const BUILT_IN_PROVIDERS: Readonly<Record<string, BuiltInProvider | undefined>> = {
${providers.join('')}};
// biome-ignore-end lint/suspicious/noTemplateCurlyInString: opencode expands these variables
`).toMatchFileSnapshot('../../agents/opencode/helper/built-in-providers.ts');
});

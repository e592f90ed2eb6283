import { expect, test } from 'vitest';
import { generateProviderTable, TABLE_TYPE } from '../support/provider-table.ts';

test("the table of built-in providers equals the installed Pi's catalog", async () => {
  const { table, generatedAt } = await generateProviderTable('pi-1.12.0');
  await expect(`// Generated from the pinned Pi by test/live/pi-catalog.test.ts. Run that test with --update to regenerate it.

${TABLE_TYPE}
/** Pi uses a downloaded catalog only if it is newer than this. */
export const CATALOG_GENERATED_AT: string = '${generatedAt}';

${table}`).toMatchFileSnapshot('../../agents/pi/helper/built-in-providers.ts');
});

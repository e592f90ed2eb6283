import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { apply, clone, rebuild, restore } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { declareSchema } from '../support/demo-package.ts';
import {
  ALPHA,
  BETA,
  buildTestCatalog,
  CONFIG,
  copyDirectory,
  createDemoBuilder,
  createDemoHome,
  editConfig,
  matchError,
  PLAIN,
  readAgentFiles,
  readConfigData,
} from '../support/sandbox.ts';

const requireProperties = (properties) => ({ type: 'object', required: Object.keys(properties), properties });

/** Alpha's result satisfies it. Beta's first edit sets `plugin` to "signatures". */
const RESULT_SCHEMA = requireProperties({
  edits: {
    items: {
      properties: {
        path: {
          enum: [
            ['settings', 'tokenField'],
            ['settings', 'tools'],
          ],
        },
        value: { maxLength: 10 },
      },
    },
  },
});
/** Requires alpha's input, and exactly the owned key `settings`, without `legacy` in it. */
const POSTCONDITION_SCHEMA = requireProperties({
  input: requireProperties({ settings: { required: ['tokenField'] } }),
  files: requireProperties({
    config: { ...requireProperties({ settings: { not: { required: ['legacy'] } } }), additionalProperties: false },
  }),
});

// The receipts are pinned by the first build, before any declaration exists, and must stay current in every later one.
const { builder } = createDemoBuilder();
const undeclared = await buildTestCatalog(builder);
const [contract] = builder.files.get('agents/demo/manifest.yaml').spec.contracts;

function buildWithSchemas(schemas = {}) {
  for (const [kind, schema] of Object.entries({
    result: RESULT_SCHEMA,
    postcondition: POSTCONDITION_SCHEMA,
    ...schemas,
  }))
    declareSchema(builder, kind, schema);
  return buildTestCatalog(builder);
}

Object.assign(contract, { idempotence: 'stateless', reconstruction: ['rebuild', 'restore'] });
const catalog = await buildWithSchemas();

async function createAppliedHome(appliedCatalog = catalog) {
  const home = createDemoHome({ theme: 'dark' });
  const { plan } = await apply({ catalog: appliedCatalog, home, identity: ALPHA });
  return { home, recorded: plan.optimization.contract };
}

describe('a result schema', () => {
  it("refuses a helper's result before any write, and names no value", async () => {
    const home = createDemoHome();
    await expect(apply({ catalog, home, identity: BETA })).rejects.toMatchObject(
      matchError(
        'helper-failed',
        /^[^"]*result\/edits\/0\/path fails its schema's "enum" rule in [^"]*result.schema.json/,
      ),
    );
    expect(readAgentFiles(home)).toEqual({});
  });
});

describe('a postcondition schema', () => {
  const observePostcondition = async (home) => {
    const { summary, observed } = await status({ catalog, home });
    return [summary, observed.find(({ observer }) => observer === 'postcondition')?.verdict];
  };

  it('refuses files that would not satisfy it before any write', async () => {
    const home = createDemoHome({ settings: { legacy: true } });
    const files = readAgentFiles(home);
    await expect(apply({ catalog, home, identity: ALPHA })).rejects.toMatchObject(
      matchError('postcondition-unmet', 'for profile alpha, postcondition/files/config/settings fails'),
    );
    expect(readAgentFiles(home)).toEqual(files);
  });

  it('is checked against the files on disk, even if every written key is intact', async () => {
    const { home } = await createAppliedHome();
    expect(await observePostcondition(home)).toEqual(['converged', 'confirmed']);
    editConfig(home, ['settings', 'legacy'], true);
    expect(await observePostcondition(home)).toEqual(['drifted', 'contradicted']);
  });

  it('does not apply to a route without a profile', async () => {
    const home = createDemoHome();
    await apply({ catalog, home, identity: PLAIN });
    expect(await observePostcondition(home)).toEqual(['converged', undefined]);
  });
});

describe('rebuild and restore', () => {
  it('adopt schemas that were declared after the selection, and keep its other digests', async () => {
    const { home, recorded } = await createAppliedHome(undeclared);
    expect((await rebuild({ catalog, home })).plan.optimization.contract).toEqual({
      ...recorded,
      resultSchemaDigest: expect.stringMatching(/^sha256:/),
      postconditionSchemaDigest: expect.stringMatching(/^sha256:/),
    });
  });

  it.each([
    ['another result schema', () => buildWithSchemas({ result: { type: 'object' } })],
    ['another postcondition schema', () => buildWithSchemas({ postcondition: { type: 'object' } })],
    ['no schema', () => undeclared],
  ])('refuse a bundle with %s, until apply selects again', async (_, buildChanged) => {
    const [{ home }, changed] = [await createAppliedHome(), await buildChanged()];
    const refusal = matchError('selection-unavailable', 'the recorded contract of alpha');
    await expect(rebuild({ catalog: changed, home })).rejects.toMatchObject(refusal);
    await expect(restore({ catalog: changed, home: createDemoHome(), from: home })).rejects.toMatchObject(refusal);
    await apply({ catalog: changed, home, identity: ALPHA });
    expect((await rebuild({ catalog: changed, home })).changedFiles).toEqual([]);
  });

  it('run only if the contract lists them under reconstruction', async () => {
    const { home } = await createAppliedHome();
    const [from, expected] = [copyDirectory(home), readConfigData(home)];
    rmSync(join(home, CONFIG));
    await restore({ catalog, home, from });
    expect(readConfigData(home)).toEqual(expected);
    await expect(clone({ catalog, home: createDemoHome(), from })).rejects.toMatchObject(
      matchError('selection-unavailable', 'demo.settings does not list clone'),
    );
  });
});

it.each([
  ['a missing schema', undefined, 'dangling-reference'],
  ['an unknown keyword', { type: 'object', requird: [] }, 'invalid-contract-schema'],
  ['an asynchronous schema', { type: 'object', $async: true }, 'invalid-contract-schema'],
])('fails the build for %s', async (_, schema, code) => {
  const { builder: invalid } = createDemoBuilder();
  await invalid.write();
  const path = declareSchema(invalid, 'result', schema);
  if (!schema) invalid.files.delete(path);
  expect((await invalid.getProblems()).map((problem) => problem.code)).toContain(code);
});

import * as fc from 'fast-check';
import { expect, it, vi } from 'vitest';
import { apply, rebuild, recover, restore, unapply } from '../../runtime/lifecycle/operations.ts';
import { listLeaves } from '../../runtime/lifecycle/reconcile/key-paths.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory } from '../support/cli.ts';
import { FIXED_ENDPOINT } from '../support/documents.ts';
import {
  createDeployment,
  createRoutesBuilder,
  getConfigPath,
  PACKAGE_IDS,
  PROFILE_SETTINGS,
  PROVIDERS,
} from '../support/routes-package.ts';
import {
  ALPHA,
  BETA,
  buildTestCatalog,
  copyDirectory,
  createDemoBuilder,
  createDemoHome,
  editConfig,
  PLAIN,
  readConfigData,
} from '../support/sandbox.ts';

const writeBudget = vi.hoisted(() => ({ writesLeft: Number.POSITIVE_INFINITY }));

// Child processes would make this many sequences too slow. The crash tests use real processes and signals.
vi.mock('../../runtime/lifecycle/helper-process.ts', () => ({
  async runInChildProcess(_packageId, { code, request, variants }) {
    const { default: helper } = await import(`data:text/javascript;base64,${code.toString('base64')}`);
    return { output: JSON.stringify(variants.map((variant) => helper({ ...request, ...variant }))) };
  },
}));
// No agent runs here, and scanning the machine's processes would take most of each step.
vi.mock('../../runtime/lifecycle/processes.ts', () => ({ findAgentProcesses: () => [] }));
vi.mock('node:fs', async (original) => {
  const fs = await original();
  const renameSync = (...args) => {
    if (writeBudget.writesLeft-- <= 0) throw new Error('killed');
    fs.renameSync(...args);
  };
  return { ...fs, renameSync, fsyncSync() {} };
});

const SETTINGS = {
  alpha: { tokenField: 'max_tokens', tools: 'some' },
  'alpha-2': { fresh: true },
  beta: { plugin: 'signatures', tools: 'some' },
};
const { builder, alpha } = createDemoBuilder();
const catalogs = [await buildTestCatalog(builder)];
Object.assign(alpha.entry.spec, { eligibility: 'revoked', reason: 'leaks', replacement: 'next' });
builder.admit(builder.addProfile({ id: 'alpha-2', input: { settings: SETTINGS['alpha-2'] } }), { id: 'next' });
catalogs.push(await buildTestCatalog(builder));

const USER_EDITS = [
  ['theme', 'dark'],
  ['theme', 'light'],
  ['theme', undefined],
  ['settings.temperature', 0.2],
  ['settings.temperature', undefined],
  ['settings.tools', 'all'],
  ['settings.tools', 'none'],
  ['provider.model', 'mine'],
];
const killAfter = fc.option(fc.nat(10), { nil: Number.POSITIVE_INFINITY, freq: 2 });
const step = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ run: fc.constant('apply'), identity: fc.constantFrom(ALPHA, BETA, PLAIN), killAfter }),
  },
  { weight: 3, arbitrary: fc.record({ run: fc.constantFrom('recover', 'recover', 'rebuild', 'restore'), killAfter }) },
  { weight: 3, arbitrary: fc.record({ edit: fc.constantFrom(...USER_EDITS) }) },
  { weight: 1, arbitrary: fc.constantFrom({ backUp: true }, { update: true }) },
);
const EXPECTED_ERROR_CODES = [
  'file-unwritable',
  'transition-pending',
  'user-conflict',
  'not-applied',
  'backup-invalid',
  'revoked',
];

/** Runs one sequence. The model is `userValues`: the user's own values by dotted key. */
async function runSequence(steps) {
  const options = { catalog: catalogs[0], home: createDemoHome({ font: 'mono' }) };
  const { home } = options;
  let userValues = { font: 'mono' };
  let backup = { from: copyDirectory(home), values: { ...userValues } };
  const getStatus = () => status(options);

  for (const { run, identity, edit, backUp, update, killAfter } of steps) {
    const before = await getStatus();
    if (update) options.catalog = catalogs[1];
    if (backUp && before.summary !== 'pending') backup = { from: copyDirectory(home), values: { ...userValues } };
    // The model does not define the order of an edit and an unfinished restore.
    if (edit && !(before.summary === 'pending' && before.transition.operation === 'restore')) {
      editConfig(home, edit[0].split('.'), edit[1]);
      userValues[edit[0]] = edit[1];
    }
    if (!run) continue;
    writeBudget.writesLeft = killAfter;
    const error = await { apply, recover, rebuild, restore }[run]({ ...options, identity, from: backup.from }).then(
      () => undefined,
      (thrown) => thrown,
    );
    writeBudget.writesLeft = Number.POSITIVE_INFINITY;
    if (error) expect(EXPECTED_ERROR_CODES, error.stack).toContain(error.code);
    const after = await getStatus();
    if (run === 'restore' && after.transition?.id !== before.transition?.id)
      userValues = { ...userValues, ...omitUndefined(backup.values) };
    if (!error && run !== 'recover') expectPlanApplied(userValues, after.plan, home);
  }

  await recover(options).catch(({ code }) => expect(EXPECTED_ERROR_CODES).toContain(code));
  const { summary, transition } = await getStatus();
  if (!transition || (summary === 'pending' && transition.operation === 'restore')) return;
  await unapply(options);
  expect(flattenKeys(readConfigData(home))).toEqual(omitUndefined(userValues));
}

function expectPlanApplied(userValues, { identity, optimization }, home) {
  const route = { model: identity.inference.model.id, url: FIXED_ENDPOINT, api: 'openai-completions' };
  const planValues = flattenKeys({ provider: route, settings: SETTINGS[optimization.profile?.id] ?? {} });
  const stricter = userValues['settings.tools'] === 'none' && { 'settings.tools': 'none' };
  expect(flattenKeys(readConfigData(home))).toEqual({ ...omitUndefined(userValues), ...planValues, ...stricter });
}

const omitUndefined = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined));
const flattenKeys = (data) => Object.fromEntries(listLeaves(data, []).map(({ path, leaf }) => [path.join('.'), leaf]));

it("loses none of the user's values, and keeps no key of an earlier profile, in 1,000 random sequences", async () => {
  await fc.assert(fc.property(fc.array(step, { minLength: 4, maxLength: 14, size: 'max' }), runSequence), {
    seed: 11,
    numRuns: 1000,
  });
});

const routesCatalog = await buildTestCatalog(createRoutesBuilder());
const MODELS = ['plain', 'alpha', 'beta', 'gamma'];
const ROLES = ['default', 'fallback', 'agent:coder', 'fallback'];
const agentId = fc.constantFrom(...PACKAGE_IDS);
const deploymentStep = fc.oneof(
  fc.record({
    packageId: agentId,
    run: fc.constant('apply'),
    models: fc.shuffledSubarray(MODELS, { minLength: 1 }),
    killAfter,
  }),
  fc.record({
    packageId: agentId,
    run: fc.constantFrom('apply', 'recover', 'recover', 'rebuild', 'restore'),
    killAfter,
  }),
  fc.record({ packageId: agentId, reviewerModel: fc.option(fc.constantFrom(...MODELS), { nil: undefined }) }),
);

/** Runs one sequence on two agents. The user owns `providers` and the agent `reviewer`; the backup has no reviewer. */
async function runDeploymentSequence(steps) {
  const initialFiles = PACKAGE_IDS.map((packageId) => [
    getConfigPath(packageId),
    JSON.stringify({ providers: PROVIDERS }),
  ]);
  const home = createTempDirectory(Object.fromEntries(initialFiles));
  const from = copyDirectory(home);
  const reviewers = {};
  const readConfig = (packageId) => readConfigData(home, getConfigPath(packageId));

  for (const { packageId, run, models, reviewerModel, killAfter } of steps) {
    if (!run) {
      reviewers[packageId] = reviewerModel && `inference/${reviewerModel}`;
      editConfig(home, ['agents', 'reviewer'], reviewers[packageId], getConfigPath(packageId));
      continue;
    }
    const options = { catalog: routesCatalog, home, packageId };
    const otherPackageId = PACKAGE_IDS.find((id) => id !== packageId);
    const otherConfig = readConfig(otherPackageId);
    const deployment =
      models && createDeployment(Object.fromEntries(models.map((model, index) => [model, [ROLES[index]]])), packageId);
    writeBudget.writesLeft = killAfter;
    const error = await { apply, recover, rebuild, restore }[run]({ ...options, deployment, from }).then(
      () => undefined,
      (thrown) => thrown,
    );
    writeBudget.writesLeft = Number.POSITIVE_INFINITY;
    expect(readConfig(otherPackageId)).toEqual(otherConfig);
    expect(readConfig(packageId).agents?.reviewer).toBe(reviewers[packageId]);
    if (error)
      expect(['file-unwritable', 'transition-pending', 'not-applied', 'backup-invalid'], error.stack).toContain(
        error.code,
      );
    if (error || run === 'recover') continue;
    const config = readConfig(packageId);
    expectProfilesOfUsedModels(config);
    const hasRoutes = Boolean(config.default ?? reviewers[packageId]);
    expect((await status(options)).summary).toBe(hasRoutes ? 'converged' : 'no-routes');
  }

  await unapply({ home }).catch(({ code }) => expect(code).toBe('not-applied'));
  for (const packageId of PACKAGE_IDS) {
    const expected = { 'providers.inference.url': FIXED_ENDPOINT, 'agents.reviewer': reviewers[packageId] };
    expect(flattenKeys(readConfig(packageId))).toEqual(omitUndefined(expected));
  }
}

function expectProfilesOfUsedModels({ default: defaultModel, fallbacks = [], agents = {}, settings = {} }) {
  const models = MODELS.filter((model) =>
    [defaultModel, ...fallbacks, ...Object.values(agents)].includes(`inference/${model}`),
  );
  const expected = {};
  // `tools` is most restrictive for beta, which MODELS lists after alpha.
  for (const model of models) {
    const { tools, mode, ...modelSettings } = PROFILE_SETTINGS[model] ?? {};
    Object.assign(expected, omitUndefined({ tools, mode }), flattenKeys({ [model]: modelSettings }));
  }
  expect(flattenKeys(settings)).toEqual(expected);
}

it('gives exactly the used models their profiles, in 100 random sequences over two agents and up to four written routes', async () => {
  await fc.assert(
    fc.property(fc.array(deploymentStep, { minLength: 4, maxLength: 12, size: 'max' }), runDeploymentSequence),
    {
      seed: 13,
      numRuns: 100,
    },
  );
});

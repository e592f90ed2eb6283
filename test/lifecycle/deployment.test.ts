import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { listAgents } from '../../runtime/lifecycle/discovery.ts';
import { identify } from '../../runtime/lifecycle/identify.ts';
import { apply, clone, rebuild, restart, unapply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { createTempDirectory, runModelfit } from '../support/cli.ts';
import { createIdentity } from '../support/documents.ts';
import { createDeployment, createRoutesBuilder, getConfigPath, PROVIDERS } from '../support/routes-package.ts';
import { createDemoHome, editConfig, matchError, readAgentFiles, readConfigData } from '../support/sandbox.ts';

const { root, catalog } = await createRoutesBuilder().build();

const createHome = (config) => createDemoHome({ providers: PROVIDERS, ...config });
const summarizeRoutes = ({ routes }) => routes.map(({ roles, plan }) => [plan.optimization?.profile?.id, ...roles]);
const THREE_MODELS = {
  default: 'inference/plain',
  fallbacks: ['inference/alpha'],
  agents: { coder: 'inference/gamma' },
};

describe('apply with no document', () => {
  it('gives each route its profile, writes no route key, and is reverted exactly', async () => {
    const home = createHome(THREE_MODELS);
    const before = readAgentFiles(home);
    expect(summarizeRoutes(await apply({ catalog, home }))).toEqual([
      [undefined, 'default'],
      ['demo.alpha', 'fallback'],
      ['demo.gamma', 'agent:coder'],
    ]);
    const settings = { alpha: { tokenField: 'max_tokens' }, gamma: { strict: true }, tools: 'some', mode: 'fast' };
    expect(readConfigData(home)).toEqual({ providers: PROVIDERS, ...THREE_MODELS, settings });
    expect((await apply({ catalog, home })).changedFiles).toEqual([]);
    await unapply({ home });
    expect(readAgentFiles(home)).toEqual(before);
  });

  it('is reverted although a config that it did not edit no longer parses', async () => {
    const home = createHome({ default: 'inference/plain' });
    await apply({ catalog, home });
    writeFileSync(join(home, getConfigPath('demo')), '{ theme: , }');
    await unapply({ home });
    expect(Object.values(readAgentFiles(home))).toEqual(['{ theme: , }']);
    expect((await status({ catalog, home })).summary).toBe('not-applied');
  });

  it('lists a route that it cannot identify, and leaves it alone', async () => {
    const providers = { cloud: { unsupportedApi: 'signed requests' } };
    const home = createDemoHome({ providers, default: 'cloud/alpha', fallbacks: ['missing/alpha'] });
    expect(await apply({ catalog, home })).toMatchObject({
      changedFiles: [],
      skippedRoutes: [
        { reason: 'unsupported API: signed requests' },
        { reason: expect.stringContaining('endpoint.url') },
      ],
    });
    expect((await status({ catalog, home })).summary).toBe('no-routes');
    editConfig(home, ['providers', 'missing'], PROVIDERS.inference);
    await expect(restart({ catalog, home })).rejects.toMatchObject(matchError('not-converged', 'route missing/alpha'));
  });

  it('refuses a route in use whose profile is unqualified, by name, unless that is allowed', async () => {
    const home = createHome({ default: 'inference/alpha', fallbacks: ['inference/unproven'] });
    await expect(apply({ catalog, home })).rejects.toMatchObject(
      matchError('profile-required', 'route inference/unproven (fallback)'),
    );
    await apply({ catalog, home, allowUnqualified: true });
    await rebuild({ catalog, home });
    expect((await status({ catalog, home })).routes[1].plan.skippedProfiles).toEqual(['demo.unproven']);
  });

  it('does not refuse a model that is only available, until it is used', async () => {
    const home = createHome({ default: 'inference/alpha', available: ['inference/unproven'] });
    await apply({ catalog, home });
    editConfig(home, ['fallbacks'], ['inference/unproven']);
    expect((await status({ catalog, home })).summary).toBe('drifted');
    await expect(rebuild({ catalog, home })).rejects.toMatchObject({ code: 'profile-required' });
  });

  it('keeps a route that an earlier apply wrote, also after the user changes its model', async () => {
    const home = createDemoHome('{}');
    const identity = { ...createIdentity('alpha'), platform: 'linux-arm64' };
    await apply({ catalog, home, identity });
    expect(await apply({ catalog, home })).toMatchObject({ changedFiles: [], plan: { identity } });
    editConfig(home, ['default'], 'inference/gamma');
    await apply({ catalog, home });
    expect(readConfigData(home)).toEqual({
      providers: PROVIDERS,
      default: 'inference/gamma',
      settings: { gamma: { strict: true }, mode: 'fast' },
    });
  });
});

it('apply with no document refuses a waived route that an earlier apply wrote and the user made a fallback', async () => {
  const home = createDemoHome('{}');
  await apply({ catalog, home, identity: createIdentity('unproven'), allowUnqualified: true });
  editConfig(home, ['default'], 'inference/alpha');
  editConfig(home, ['fallbacks'], ['inference/unproven']);
  await expect(apply({ catalog, home })).rejects.toMatchObject(matchError('profile-required', '(fallback)'));
});

describe('a key for the whole agent', () => {
  it('takes the most restrictive value of a safeguard, and names the route that needs it', async () => {
    const home = createHome({ default: 'inference/alpha', fallbacks: ['inference/beta'], settings: { tools: 'all' } });
    const { decisions } = await apply({ catalog, home });
    expect(readConfigData(home).settings.tools).toBe('none');
    expect(decisions).toMatchObject([{ outcome: 'narrowed', reason: expect.stringContaining('route inference/beta') }]);
  });

  it('is refused, naming both routes, if they need different values', async () => {
    const home = createHome({ default: 'inference/gamma', fallbacks: ['inference/delta'] });
    await expect(apply({ catalog, home })).rejects.toMatchObject(
      matchError('route-conflict', /inference\/gamma.*inference\/delta/),
    );
  });
});

describe('apply with a document', () => {
  it("writes an identity as the default, and gives the config's other routes their profiles", async () => {
    const home = createHome({ default: 'inference/beta', fallbacks: ['inference/gamma'] });
    const result = await apply({ catalog, home, identity: createIdentity('alpha') });
    expect(summarizeRoutes(result)).toEqual([
      ['demo.alpha', 'default'],
      ['demo.gamma', 'fallback'],
    ]);
  });

  it('reports a route in use that moves to a new endpoint with its provider', async () => {
    const providers = { lab: { url: 'https://a.example/v1' } };
    const home = createHome({ providers, default: 'lab/one', fallbacks: ['lab/two'], available: ['lab/three'] });
    const route = {
      operatorProviderId: 'local',
      inSandbox: { providerKey: 'lab' },
      endpoint: { url: 'https://b.example/v1' },
    };
    const applyRoute = () => apply({ catalog, home, identity: createIdentity('one', route) });
    expect((await applyRoute()).notices).toEqual([expect.stringMatching(/lab\/two \(fallback\).*b\.example/)]);
    expect((await applyRoute()).notices).toEqual([]);
  });

  it('suggests fix for an unqualified route of a deployment only after that route is written', async () => {
    const deployment = createDeployment({ unproven: ['default'] });
    await expect(apply({ catalog, home: createDemoHome(), deployment })).rejects.toMatchObject(
      matchError('profile-required', '--allow-unqualified, then run modelfit fix'),
    );
  });

  it('writes each route and role of a deployment, and removes those that the next one lacks', async () => {
    const home = createDemoHome();
    await apply({
      catalog,
      home,
      deployment: createDeployment({ gamma: ['fallback', 'agent:coder'], alpha: ['default'] }),
    });
    expect(readConfigData(home)).toMatchObject({
      default: 'inference/alpha',
      fallbacks: ['inference/gamma'],
      agents: { coder: 'inference/gamma' },
    });
    const copy = createDemoHome();
    await clone({ catalog, home: copy, from: home });
    expect(readAgentFiles(copy)).toEqual(readAgentFiles(home));
    await apply({ catalog, home, deployment: createDeployment({ plain: ['default'] }) });
    expect(readConfigData(home)).toEqual({ providers: PROVIDERS, default: 'inference/plain' });
  });

  it("says that an identity removes a deployment's other routes", async () => {
    const home = createDemoHome();
    await apply({ catalog, home, deployment: createDeployment({ gamma: ['fallback'], alpha: ['default'] }) });
    const { notices } = await apply({ catalog, home, identity: createIdentity('alpha') });
    expect(notices).toEqual([expect.stringContaining('--identity removes route inference/gamma (fallback)')]);
    expect(readConfigData(home).fallbacks).toBeUndefined();
  });

  it.each([
    [{ alpha: ['default'], beta: ['default'] }, 'the role default is listed twice'],
    [{ alpha: ['auxiliary:vision'] }, 'got auxiliary:vision'],
    [{ alpha: [] }, 'got no role'],
    [{ alpha: ['primary'] }, 'schema'],
  ])('refuses the deployment %j', async (rolesByModel, expectedMessage) => {
    const deployment = createDeployment(rolesByModel);
    await expect(apply({ catalog, home: createDemoHome(), deployment })).rejects.toMatchObject(
      matchError('invalid-deployment', expectedMessage),
    );
  });
});

describe('status', () => {
  it.each([
    ['route inference/beta was added', ['agents', 'reviewer'], 'inference/beta'],
    ['route inference/alpha was removed', ['fallbacks'], undefined],
    ['route inference/gamma was changed', ['default'], 'inference/gamma'],
  ])('reports that %s, until a rebuild', async (expectedMessage, path, value) => {
    const home = createHome(THREE_MODELS);
    await apply({ catalog, home });
    editConfig(home, path, value);
    await expect(restart({ catalog, home })).rejects.toMatchObject(matchError('not-converged', expectedMessage));
    await rebuild({ catalog, home });
    expect((await status({ catalog, home })).summary).toBe('converged');
  });

  it("reports a route's new URL, but not another agent on a model that is already in use", async () => {
    const home = createHome(THREE_MODELS);
    await apply({ catalog, home });
    editConfig(home, ['agents', 'reviewer'], 'inference/alpha');
    expect((await status({ catalog, home })).summary).toBe('converged');
    editConfig(home, ['providers', 'inference', 'url'], 'https://other.example/v1');
    expect((await status({ catalog, home })).summary).toBe('drifted');
  });
});

it('status refuses a package that the catalog does not have', async () => {
  await expect(status({ catalog, home: createDemoHome(), packageId: 'dmeo' })).rejects.toMatchObject({
    code: 'unknown-package',
  });
});

it('two agents share a home, each with its own deployment', async () => {
  const createConfig = (model) => JSON.stringify({ providers: PROVIDERS, default: `inference/${model}` });
  const files = { [getConfigPath('demo')]: createConfig('alpha'), [getConfigPath('second')]: createConfig('beta') };
  const home = createTempDirectory(files);
  expect((await apply({ catalog, home })).agents.map(summarizeRoutes)).toEqual([
    [['demo.alpha', 'default']],
    [['second.beta', 'default']],
  ]);
  editConfig(home, ['settings', 'tools'], 'all', getConfigPath('second'));
  expect(await status({ catalog, home })).toMatchObject({
    summary: 'drifted',
    packageId: 'second',
    agents: [{ summary: 'converged' }, {}],
  });
  await unapply({ home, packageId: 'demo' });
  expect(readAgentFiles(home)[getConfigPath('demo')]).toBe(files[getConfigPath('demo')]);
  expect(readConfigData(home, getConfigPath('second')).settings.beta).toEqual({ plugin: 'signatures' });
});

describe('of two agents', () => {
  const createTwoAgentHome = (...models) =>
    createTempDirectory(
      Object.fromEntries(
        ['demo', 'second'].map((packageId, index) => [
          getConfigPath(packageId),
          JSON.stringify({ providers: PROVIDERS, default: models[index] }),
        ]),
      ),
    );

  it("one without an identified route does not decide the home's status", async () => {
    const home = createTwoAgentHome('missing/alpha', 'inference/beta');
    await apply({ catalog, home });
    expect(await status({ catalog, home })).toMatchObject({
      summary: 'converged',
      agents: [{ summary: 'no-routes' }, {}],
    });
  });

  it("restart returns each one's plan", async () => {
    const home = createTwoAgentHome('inference/alpha', 'inference/beta');
    await apply({ catalog, home });
    const { agents } = await restart({ catalog, home });
    expect(agents.map(({ identity }) => identity.agentRuntime.packageId)).toEqual(['demo', 'second']);
  });

  it.each([
    ['demo', 'second'],
    ['second', 'demo'],
  ])('an error for %s does not hide the result for %s', async (failingId, otherId) => {
    const home = createTwoAgentHome('inference/alpha', 'inference/beta');
    await apply({ catalog, home });
    writeFileSync(join(home, getConfigPath(failingId)), '{ theme: , }');
    await expect(rebuild({ catalog, home })).rejects.toMatchObject({ agents: [{ packageId: otherId }] });
    expect(runModelfit(['rebuild', '--root', root, '--home', home])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(new RegExp(`^rebuild: no file changed\\n +runtime +${otherId} `)),
      stderr: expect.stringContaining(`error: ${failingId}: `),
    });
  });
});

it.each([
  [500, 100, 'narrowed'],
  [50, 50, 'yielded'],
])("a numeric safeguard turns the user's %i into %i", async (limit, expectedLimit, outcome) => {
  const home = createHome({ default: 'inference/delta', settings: { delta: { limit } } });
  expect((await apply({ catalog, home })).decisions).toMatchObject([{ outcome }]);
  expect(readConfigData(home).settings.delta.limit).toBe(expectedLimit);
});

describe('discovery', () => {
  it("returns the user's own settings, and the applied profile while its keys are intact", async () => {
    const home = createHome({ default: 'inference/alpha', settings: { alpha: { temperature: 1 } } });
    const readRoute = async () => (await listAgents({ catalog, home }))[0].routes[0];
    await apply({ catalog, home });
    const { appliedProfileId, modelSettings } = await readRoute();
    expect([appliedProfileId, modelSettings]).toEqual(['demo.alpha', { temperature: 1 }]);
    editConfig(home, ['settings', 'alpha', 'tokenField'], undefined);
    expect((await readRoute()).appliedProfileId).toBeUndefined();
  });

  it('does not take a key command for a key', async () => {
    const home = createDemoHome({ providers: { local: { key: '!pass show' } }, default: 'local/beta' });
    const [{ routes }] = await listAgents({ catalog, home, includeKeys: true });
    expect(routes).toMatchObject([{ credential: { kind: 'command' }, apiKey: undefined }]);
  });

  it("returns each route's key only on request", async () => {
    const home = createDemoHome({
      providers: { ...PROVIDERS, local: { key: 'file-key' } },
      default: 'inference/alpha',
      fallbacks: ['local/beta'],
    });
    const options = { catalog, home, environment: { DEMO_KEY: 'variable-key\r' } };
    expect(JSON.stringify(await listAgents(options))).not.toContain('-key');
    const [{ routes }] = await listAgents({ ...options, includeKeys: true });
    expect(routes.map(({ apiKey }) => apiKey)).toEqual(['variable-key', 'file-key']);
  });

  it("does not return a gateway's key with the endpoint behind it", async () => {
    const options = { catalog, home: createDemoHome(), environment: { DEMO_KEY: 'gateway-key' } };
    const inSandbox = { providerKey: 'lab', baseUrl: 'https://gateway.example/v1' };
    await apply({ ...options, identity: createIdentity('plain', { inSandbox }) });
    const [{ routes }] = await listAgents({ ...options, includeKeys: true });
    expect(routes.map(({ identity, apiKey }) => [identity.inference.inSandbox, apiKey])).toEqual([
      [inSandbox, undefined],
    ]);
  });

  it('accepts an api-version query and a model id with a tilde, but no other query', async () => {
    const identifyUrl = async (url) =>
      (await identify({ catalog, home: createDemoHome({ providers: { azure: { url } }, default: 'azure/~latest' }) }))
        .identity;
    const url = 'https://acme.example/openai?api-version=2025-04-01-preview';
    const identity = await identifyUrl(url);
    expect(identity.inference).toMatchObject({ operatorProviderId: 'compatible-endpoint', endpoint: { url } });
    expect(catalog.resolve(identity).outcome).toBe('unqualified');
    expect((await identifyUrl(`${url}&key=hunter2`)).inference.endpoint.url).toBeNull();
  });

  it('lists the available models if there is no default', async () => {
    const { unknown } = await identify({ catalog, home: createHome({ available: ['inference/alpha'] }) });
    expect(unknown).toContainEqual({ field: 'inference.model.id', hint: expect.stringContaining('inference/alpha') });
  });
});

describe('the command line', () => {
  const runInHome = (home, args) => runModelfit([...args, '--root', root], { env: { HOME: home } });

  it('defaults to $HOME, and applies what identify --all prints without changing a route', () => {
    const home = createHome({ ...THREE_MODELS, agents: { coder: 'inference/gamma', other: 'missing/model' } });
    const { stdout } = runInHome(home, ['identify', '--all']);
    expect(stdout).toContain('# left out: missing/model (agent:other)');
    writeFileSync(join(home, 'deployment.yaml'), stdout);
    const { diff } = runInHome(home, ['apply', '--deployment', join(home, 'deployment.yaml'), '--json']).json();
    expect(
      diff
        .split('\n')
        .slice(2)
        .filter((line) => !line.startsWith('+ settings.')),
    ).toEqual([]);
    expect(runInHome(home, ['status']).stdout).toMatch(
      /inference\/alpha \(fallback\): profile demo.alpha; safeguard tools\n/,
    );
  });

  it('suggests a command with real arguments for an unqualified route', () => {
    const home = createHome({ default: 'inference/unproven' });
    const identityFile = join(home, 'route.json');
    writeFileSync(identityFile, JSON.stringify(createIdentity('unproven')));
    expect(runInHome(home, ['apply', '--identity', identityFile]).stderr).toContain(`--identity ${identityFile}`);
    expect(runInHome(home, ['apply']).stderr).toContain(`modelfit fix --home ${home} --package demo --model unproven`);
  });

  it.each([
    ['another letter case', createIdentity('ALPHA'), 'its modelIds has alpha, not ALPHA'],
    [
      'another provider',
      createIdentity('unproven', { operatorProviderId: 'other' }),
      'its operatorProviderIds has hosted, not other',
    ],
  ])('mentions a profile for %s', async (_, identity, expectedText) => {
    const home = createTempDirectory({ 'identity.json': JSON.stringify(identity) });
    expect(runInHome(home, ['resolve', '--identity', join(home, 'identity.json')]).stdout).toContain(expectedText);
    expect((await apply({ catalog, home, identity })).notices).toEqual([expect.stringContaining(expectedText)]);
  });
});

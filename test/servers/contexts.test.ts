import { describe, expect, it } from 'vitest';
import { identify, identifyAll } from '../../runtime/lifecycle/identify.ts';
import { apply, rebuild, restart } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { summarizeResolution } from '../resolver/support.ts';
import { createIdentity } from '../support/documents.ts';
import { createRoutesBuilder } from '../support/routes-package.ts';
import { createDemoHome, editConfig, readConfigData } from '../support/sandbox.ts';

const SERVER = { id: 'gateway', version: '2.1.0', configuration: 'acme/0123456789ab' };
const OTHER_SERVER = { ...SERVER, configuration: 'other' };
const SERVER_SELECTION = { modelIds: undefined, servers: ['gateway@2.1.0/acme/0123456789ab', 'gateway@2.1.0/other'] };
const USER_URL = 'https://llm.corp.example:8443/v1';

function createUserIdentity(model, overrides = {}) {
  const route = { operatorProviderId: 'compatible-endpoint', inSandbox: { providerKey: 'work' } };
  return createIdentity(model, { ...route, endpoint: { url: USER_URL }, server: SERVER, ...overrides });
}

function createServerBuilder() {
  const builder = createRoutesBuilder();
  const input = { settings: { tokenField: 'max_tokens' } };
  const profile = builder.addProfile({ id: 'served', selection: SERVER_SELECTION, input });
  const identity = createIdentity('earned', { endpoint: { url: 'http://127.0.0.1/v1' }, server: SERVER });
  builder.admit(profile, { id: 'served', identities: [identity], receipt: { validUntil: undefined } });
  return builder;
}

const builder = createServerBuilder();
builder.admit(builder.addProfile({ id: 'own', models: ['own'] }), {
  id: 'own',
  identities: [createUserIdentity('own', { server: undefined })],
});
const { catalog } = await builder.build();

describe('a context with a serving identity', () => {
  it.each([
    ['any alias, provider key and URL', createUserIdentity('my-coder'), 'served'],
    ['no route that was not probed', createUserIdentity('earned', { server: undefined }), 'unqualified'],
    ['no other version', createUserIdentity('x', { server: { ...SERVER, version: '2.1.1' } }), 'unqualified'],
    ['no other API', createUserIdentity('x', { api: 'openai-responses' }), 'unqualified'],
    ['no route that has an entry of its own', createUserIdentity('own'), 'own'],
  ])('covers %s', (_, identity, expected) => {
    expect(summarizeResolution(catalog.resolve(identity))).toBe(expected);
  });

  it('has a profile that applies to its servers and to no other route', () => {
    const listApplicable = (server) => catalog.resolve(createUserIdentity('earned', { server })).applicable;
    expect([OTHER_SERVER, { ...SERVER, id: 'other' }, undefined].map(listApplicable)).toEqual([['served'], [], []]);
  });

  it('is explained', () => {
    expect(catalog.explain(createUserIdentity('my-coder'))).toMatchObject({
      profiles: [{ id: 'served', applies: true }],
      contexts: [{ entryId: 'served', covers: true }],
    });
  });
});

describe('the compiler', () => {
  it('refuses a selector with neither or both of models and servers, and a server context of a model profile', async () => {
    const invalid = createServerBuilder();
    invalid.addProfile({ selection: { modelIds: undefined } });
    invalid.addProfile({ selection: { servers: SERVER_SELECTION.servers } });
    const modelProfile = invalid.addProfile({ id: 'by-model', models: ['x'] });
    invalid.admit(modelProfile, { identities: [createIdentity('x', { server: OTHER_SERVER })] });
    expect((await invalid.getProblems()).map(({ message }) => message).sort()).toEqual([
      'by-model does not select this context: see its servers',
      'expected only inferenceApis beside servers, got modelIds',
      'expected the key "modelIds" or "servers"',
    ]);
  });

  it('refuses a replay receipt with a serving identity, which would admit real routes', async () => {
    const invalid = createRoutesBuilder();
    const scriptDigest = `sha256:${'a'.repeat(64)}`;
    const serving = { presetId: 'modelfit-replay', catalogDigest: scriptDigest };
    invalid.admit(invalid.addProfile({ selection: SERVER_SELECTION }), {
      identities: [createIdentity('x', { server: SERVER, serving })],
      receipt: { endpoint: { kind: 'replay', proxied: true, scriptDigest } },
    });
    expect(await invalid.getProblems()).toMatchObject([
      { code: 'invalid-receipt', message: expect.stringContaining('may not name a serving identity') },
    ]);
  });
});

describe('a home', () => {
  const createHome = () => createDemoHome({ providers: { work: { url: USER_URL } }, default: 'work/my-coder' });
  const servers = new Map([['work/my-coder', SERVER]]);
  const getProfileId = ({ routes }) => routes[0].plan.optimization?.profile?.id;

  it('keeps a serving identity until the route calls another endpoint', async () => {
    const home = createHome();
    expect(getProfileId(await apply({ catalog, home }))).toBeUndefined();
    expect(getProfileId(await apply({ catalog, home, servers }))).toBe('served');
    expect(readConfigData(home).settings).toEqual({ 'my-coder': { tokenField: 'max_tokens' } });

    expect((await apply({ catalog, home })).changedFiles).toEqual([]);
    expect((await rebuild({ catalog, home })).changedFiles).toEqual([]);
    expect((await status({ catalog, home })).summary).toBe('converged');
    expect((await restart({ catalog, home })).identity.inference.server).toEqual(SERVER);

    editConfig(home, ['providers', 'work', 'url'], 'https://llm.corp.example:9000/v1');
    expect((await status({ catalog, home })).summary).not.toBe('converged');
    expect(getProfileId(await apply({ catalog, home }))).toBeUndefined();
  });

  it('loses a serving identity that a later probe does not find', async () => {
    const home = createHome();
    await apply({ catalog, home, servers });
    await apply({ catalog, home, servers: new Map([['work/my-coder', undefined]]) });
    expect(readConfigData(home).settings).toBeUndefined();
  });

  it('is identified with a serving identity only by a probe', async () => {
    const options = { catalog, home: createHome(), runtimeVersion: '1.0.0' };
    const probeServer = async (_, { url, modelId }) =>
      url === USER_URL && modelId === 'my-coder' ? SERVER : undefined;
    expect((await identify(options)).identity.inference.server).toBeUndefined();
    expect((await identify({ ...options, probeServer })).identity.inference.server).toEqual(SERVER);
    const [{ deployment }] = await identifyAll({ ...options, probeServer });
    expect(deployment.routes[0].identity.inference.server).toEqual(SERVER);
  });
});

import { describe, expect, it, onTestFinished } from 'vitest';
import { sendJson, serveOnLoopback } from '../../generator/qualify/loopback.ts';
import { qualify } from '../../generator/qualify/qualify.ts';
import { connectToDefinedServer } from '../../generator/qualify/servers/contexts.ts';
import { installServers } from '../../generator/qualify/servers/installation.ts';
import { probeRoute } from '../../generator/qualify/servers/probe.ts';
import { ServerPool } from '../../generator/qualify/servers/server-pool.ts';
import { formatServingIdentity } from '../../runtime/contract/identity.ts';
import { CatalogBuilder, createIdentity } from '../support/catalog-builder.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createRoutesBuilder } from '../support/routes-package.ts';
import { matchError } from '../support/sandbox.ts';

const DEFINITION_FILE = 'agents/_catalog/servers/gateway.yaml';
const SERVER_SOURCE = `
  const models = require('./models.json');
  require('node:http')
    .createServer((request, response) => response.end(JSON.stringify(request.url === '/version' ? { build: 'b7-2.1.0' } : { models })))
    .listen(process.env.PORT, '127.0.0.1');`;

function createDefinition(overrides = {}) {
  const item = { list: 'models', modelField: 'name' };
  const writeMarker = "require('node:fs').writeFileSync(process.argv[1], '')";
  return {
    apiVersion: 'modelfit/v1',
    kind: 'ServerDefinition',
    metadata: { id: 'gateway', displayName: 'Gateway' },
    spec: {
      version: '2.1.0',
      api: 'openai-completions',
      install: [
        { creates: 'gateway-2.1.0', commands: [[process.execPath, '-e', writeMarker, '{servers}/gateway-2.1.0']] },
      ],
      start: {
        command: [process.execPath, 'server.cjs'],
        env: { PORT: '{port}' },
        files: {
          'server.cjs': SERVER_SOURCE,
          'models.json': { forEachConfiguration: { name: '{model}', provider: '{provider}', fields: ['a'] } },
        },
        readyPath: '/version',
      },
      probe: {
        version: { path: '/version', fields: ['build'], pattern: '-(.+)' },
        configuration: [
          { path: '/models', item, fields: ['provider'] },
          { path: '/models', item, fields: ['fields'], digest: true },
        ],
      },
      configurations: ['acme', 'zeta'].map((id) => ({
        id,
        displayName: id,
        model: `${id}-coder`,
        variables: { provider: id },
      })),
      ...overrides,
    },
  };
}

function createBuilder(definition, file = DEFINITION_FILE) {
  const builder = new CatalogBuilder(createTempDirectory());
  builder.files.set(file, definition);
  return builder;
}

const definition = createDefinition();
const { root, catalog } = await createBuilder(definition).build();

describe('a probe', () => {
  async function probe(models, { build = 'b1-2.1.0', path = '/v1' } = {}) {
    const requests = [];
    const server = await serveOnLoopback(({ method, url, headers }, _, response) => {
      requests.push(`${method} ${url} ${headers.authorization}`);
      sendJson(response, 200, url.endsWith('/version') ? { build } : { models });
    });
    onTestFinished(server.close);
    const route = { url: new URL(path, server.url).href, modelId: 'mine', apiKey: 'user-key-0123' };
    return { server: await probeRoute(catalog, route), requests };
  }
  const model = { name: 'mine', provider: 'acme', fields: ['a', 'b'] };

  it("reads the model's own item, with the route's key, under the route's path", async () => {
    expect(await probe([{ ...model, name: 'other', provider: 'zeta' }, model], { path: '/llm/v1/' })).toEqual({
      server: { id: 'gateway', version: '2.1.0', configuration: expect.stringMatching(/^acme\/[0-9a-f]{12}$/) },
      requests: ['GET /llm/version Bearer user-key-0123', 'GET /llm/models Bearer user-key-0123'],
    });
  });

  it('digests a list as a set', async () => {
    const probeFields = async (fields) => (await probe([{ ...model, fields }])).server;
    expect(await probeFields(['b', 'a'])).toEqual(await probeFields(['a', 'b']));
    expect(await probeFields(['a'])).not.toEqual(await probeFields(['a', 'b']));
  });

  it.each([
    ['another server', [model], { build: 7 }],
    ['an unknown model', [{ ...model, name: 'other' }], {}],
    ['a list of another type', 'none', {}],
    ['a value that is no id', [{ ...model, provider: 'a\u001b[2J b' }], {}],
  ])('finds nothing for %s', async (_, models, options) => {
    expect((await probe(models, options)).server).toBeUndefined();
  });

  it.each([
    [401, 'user-key-0123', "the server answered HTTP 401 to the route's key"],
    [401, undefined, 'the server answered HTTP 401 and the route has no key'],
    [404, undefined, 'no server definition of the catalog recognizes it'],
    [400, undefined, 'no server definition of the catalog recognizes it; one request got HTTP 400'],
    [undefined, undefined, 'the server did not respond'],
  ])('names the cause of a failure with status %s and key %s', async (status, apiKey, expectedCause) => {
    const server = await serveOnLoopback((_request, _body, response) =>
      status ? sendJson(response, status, {}) : response.destroy(),
    );
    onTestFinished(server.close);
    const causes = [];
    await probeRoute(catalog, { url: server.url, modelId: 'mine', apiKey }, (cause) => causes.push(cause));
    expect(causes).toEqual([expectedCause]);
  });
});

describe('a defined server', () => {
  const [acme, zeta] = definition.spec.configurations;

  it('must be installed, is installed once, and serves its configurations from one process until it is stopped', async () => {
    await expect(new ServerPool(root, () => {}).start(definition, acme)).rejects.toMatchObject(
      matchError('server-unavailable', 'run `modelfit install-servers gateway`'),
    );
    expect(await installServers(root, [])).toMatchObject([{ serverId: 'gateway', alreadyInstalled: false }]);
    expect(await installServers(root, ['gateway'])).toMatchObject([{ alreadyInstalled: true }]);

    const pool = new ServerPool(root, () => {});
    const [first, second] = await Promise.all([pool.start(definition, acme), pool.start(definition, zeta)]);
    expect(second.url).toBe(first.url);
    expect(second.server.configuration).toMatch(/^zeta\//);
    await expect(
      connectToDefinedServer(pool, catalog, createIdentity('zeta-coder', { server: first.server })),
    ).rejects.toMatchObject(matchError('server-unavailable', /expected gateway@2.1.0\/acme.*got gateway@2.1.0\/zeta/));

    await pool[Symbol.asyncDispose]();
    await expect.poll(() => fetch(first.url).catch(() => 'stopped')).toBe('stopped');
  });

  it('is probed by the sample for every context that was earned on it', async () => {
    const installed = createDefinition({ install: [] });
    await using pool = new ServerPool(root, () => {});
    const [sampled, other] = await Promise.all([pool.start(installed, acme), pool.start(installed, zeta)]);
    async function checkSample(otherServer, ids = []) {
      const builder = createRoutesBuilder();
      builder.files.set(DEFINITION_FILE, installed);
      for (const [model, server] of Object.entries({ 'acme-coder': sampled.server, 'zeta-coder': otherServer })) {
        const identity = createIdentity(model, { operatorProviderId: 'modelfit-server', server });
        const selection = { modelIds: undefined, servers: [formatServingIdentity(server)] };
        builder.admit(builder.addProfile({ id: model, selection }), { identities: [identity] });
      }
      const built = await builder.build();
      return qualify({ root: built.root, ids, check: true, servers: 'sample', progress: () => {} });
    }

    // The package has no driver, so a job that passes the probes ends there.
    await expect(checkSample(other.server)).rejects.toMatchObject(matchError('not-qualifiable', 'driver'));
    const changed = { ...other.server, configuration: 'zeta/0123456789ab' };
    await expect(checkSample({ ...changed, id: 'other' }, ['gateway'])).rejects.toMatchObject(
      matchError('not-qualifiable', 'driver'),
    );
    for (const ids of [[], ['acme-coder']]) {
      await expect(checkSample(changed, ids)).rejects.toMatchObject(
        matchError('server-unavailable', 'expected gateway@2.1.0/zeta/0123456789ab for the model zeta-coder'),
      );
    }
  });

  it.each([
    [{ version: '3.0.0' }, 'to read version 3.0.0, got 2.1.0'],
    [{ start: { command: [process.execPath, '-e', 'throw "no port"'], readyPath: '/x' } }, /exited with 1: .*no port/s],
    [{ start: { command: ['{missing}'], readyPath: '/x' } }, 'uses {missing}'],
  ])('reports why it cannot start: %#', async (overrides, message) => {
    await using pool = new ServerPool(root, () => {});
    await expect(pool.start(createDefinition({ install: [], ...overrides }), acme)).rejects.toMatchObject(
      matchError('server-unavailable', message),
    );
  });
});

describe('the compiler', () => {
  const [configuration] = definition.spec.configurations;

  it.each([
    [definition, 'agents/_catalog/servers/other.yaml', `expected this document in ${DEFINITION_FILE}`],
    [
      createDefinition({ configurations: [configuration, { ...configuration, id: 'second' }] }),
      DEFINITION_FILE,
      'an earlier configuration has the model acme-coder too',
    ],
  ])('refuses an invalid definition: %#', async (document, file, message) => {
    expect(await createBuilder(document, file).getProblems()).toMatchObject([{ file, message }]);
  });
});

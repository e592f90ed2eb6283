import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { createProcessRunner, requireBubblewrap } from '../../generator/qualify/isolation/process-runner.ts';
import { Workspace } from '../../generator/qualify/tasks/checks/definition.ts';
import { serveProbe } from '../../generator/qualify/tasks/checks/serve.ts';
import { runCheckProcess } from '../../generator/qualify/tasks/task-session.ts';
import { createTempDirectory } from '../support/cli.ts';

const confinement = requireBubblewrap();

const createServerSource = (handler: string, port = 'process.env.PORT') =>
  `require('node:http').createServer((request, response) => { ${handler} }).listen(${port}, process.env.HOST);`;
const ROUTES = createServerSource(`
  if (request.url === '/old') response.writeHead(302, { location: '/health' });
  if (request.url === '/missing') response.statusCode = 404;
  response.end(decodeURI(request.url) + '\\n');`);

/** Runs the probe on the server `source` under bubblewrap, and returns its defect. */
async function probeSource(source: string, goal = '', timeoutSeconds = 30) {
  const workspace = new Workspace(createTempDirectory({ 'server.js': source }));
  const processRunner = await createProcessRunner(confinement, {
    directory: createTempDirectory(),
    readable: [dirname(dirname(process.execPath))],
    writable: [workspace.root],
    proxyPort: 0,
  });
  const session = { processRunner, env: { PATH: dirname(process.execPath) } };
  const params = { entry: 'server.js', path: '/health', timeout_seconds: timeoutSeconds };
  try {
    return await serveProbe.run(params, { goal, workspace, runProcess: (spec) => runCheckProcess(session, spec) });
  } finally {
    processRunner.close();
  }
}

it('passes a server that answers every example of the goal', async () => {
  const goal =
    '`GET /café?a=1` returns `/café?a=1`. `GET /old` must return status 302. `GET /missing` returns 404 with ' +
    '`/missing`. `GET /missing` returns whatever you like.';
  expect(await probeSource(ROUTES, goal)).toBeUndefined();
});

it('gives the server no network interface but loopback', async () => {
  const source = createServerSource(`response.end(Object.keys(require('node:os').networkInterfaces()).join())`);
  expect(await probeSource(source, '`GET /` returns `lo`')).toBeUndefined();
});

it.each([
  ['a wrong body', ROUTES, '`GET /a` returns `b`', 'probe.response', 'must return "b", but returned "/a"'],
  ['a wrong status', ROUTES, '`GET /missing` returns `/missing`', 'probe.response', 'status 2xx, but returned 404'],
  ['a crash at the start', 'throw new Error("no config")', '', 'probe.not_listening', /exited with 1.*no config/s],
  ['a crash in a handler', createServerSource('throw new Error("no route")'), '', 'probe.no_response', '/health'],
])('reports %s', async (_, source, goal, kind, message) => {
  const defect = await probeSource(source, goal);
  expect(defect).toMatchObject({ kind, paths: ['server.js'] });
  expect(defect.message).toMatch(message);
});

it('reports a server that ignores PORT', async () => {
  const defect = await probeSource(createServerSource('response.end()', '3000'), '', 1);
  expect(defect).toMatchObject({ kind: 'probe.not_listening', message: expect.stringContaining('after 1000 ms') });
});

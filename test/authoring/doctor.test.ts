import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { checkCatalogHealth } from '../../generator/authoring/doctor.ts';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import { createFakeCatalog, FAKE_AGENT, startFakeHost } from '../qualify/fixtures.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { CLI, createTempDirectory } from '../support/cli.ts';

const DAY_MS = 86_400_000;

/** Runs `command` in a shell outside the catalog, with modelfit and the fake agent on PATH, and expects exit code 0. */
async function runInShell(command) {
  const scripts = { modelfit: CLI, 'demo-agent': FAKE_AGENT };
  const createWrapper = (script) =>
    `#!/bin/sh\nexec ${[process.execPath, script].map(quoteShellArgument).join(' ')} "$@"\n`;
  const cwd = createTempDirectory(
    Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, createWrapper(script)])),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(cwd, name), 0o755);
  const child = spawn('sh', ['-c', command], {
    cwd,
    env: { ...process.env, PATH: cwd + delimiter + process.env.PATH },
  });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
  expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
}

const listIssues = async (root) => (await checkCatalogHealth({ root })).advice;

it('warns about an expiring receipt and fails on an expired one', async () => {
  const builder = new CatalogBuilder(createTempDirectory());
  builder.admit(builder.addProfile());
  const root = await builder.write();
  const getStatusAt = async (date) => (await checkCatalogHealth({ root, now: new Date(date) })).status;
  expect([await getStatusAt('2098-12-01'), await getStatusAt('2098-12-25'), await getStatusAt('2099-01-02')]).toEqual([
    'pass',
    'warn',
    'fail',
  ]);
});

it('prints commands that qualify and then admit a profile when run as printed', async () => {
  const root = await createFakeCatalog().builder.write();
  for (const message of ['has no evidence', 'has passed, but no entry admits it']) {
    const issues = await listIssues(root);
    expect(issues).toMatchObject([{ message }]);
    await runInShell(issues[0].remedy);
  }
  expect(await listIssues(root)).toEqual([]);
});

it('prints no qualify command for a profile that has no replay script', async () => {
  const builder = new CatalogBuilder(createTempDirectory());
  builder.addProfile();
  expect(await listIssues(await builder.write())).toMatchObject([
    { remedy: expect.stringMatching(/^add spec\.replay to agents\/demo\/optimizations\/acceptance\/basic\.yaml/) },
  ]);
});

it.each([
  ['expiring', 1, 'warn'],
  ['expired', -1, 'fail'],
])('prints a command that renews an %s receipt when run as printed', async (_, remainingDays, status) => {
  const host = await startFakeHost(({ body, response }) => !body.max_tokens && response.writeHead(400).end());
  const { builder, profile } = createFakeCatalog();
  const validUntil = new Date(Date.now() + remainingDays * DAY_MS).toISOString().replace(/\.\d+/, '');
  builder.admit(profile, { identities: [host.identity], receipt: { observedAt: '2020-01-01T00:00:00Z', validUntil } });
  const root = await builder.write();
  const issues = await listIssues(root);
  expect(issues).toMatchObject([{ kind: 'receipt', status }]);
  // The flag describes the test machine, which need not have bubblewrap.
  await runInShell(`${issues[0].remedy} --already-sandboxed`);
  expect(await listIssues(root)).toEqual([]);
});

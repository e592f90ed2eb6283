import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory, runModelfit, runNode } from '../support/cli.ts';

const PROFILE = 'langchain-deepagents-code.nemotron-3-ultra.managed.v1';
const IDENTITY = `agentRuntime: { packageId: langchain-deepagents-code, runtimeVersion: "0.1.55" }
inference:
  operatorProviderId: nvidia-prod
  gateway: { providerId: nvidia-prod, modelId: nvidia/nemotron-3-ultra-550b-a55b }
  inSandbox: { providerKey: inference, routeProfileId: inference-local }
  model:
    id: nvidia/nemotron-3-ultra-550b-a55b
  api: openai-completions
  endpoint: { url: "https://integrate.api.nvidia.com/v1" }
`;

const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
builder.addShippedPackage('langchain-deepagents-code');
const { root } = await builder.build();
runModelfit(['embed', 'image', '--development'], { cwd: root });

// An empty directory, with no node_modules above it.
const cwd = createTempDirectory({ 'identity.yaml': IDENTITY });
cpSync(join(root, 'image'), join(cwd, 'modelfit'), { recursive: true });
const runSandbox = (...args) => runNode('modelfit/bundle/lib/sandbox.mjs', args, { cwd });

function resolveIdentityFile(name, text, ...args) {
  writeFileSync(join(cwd, name), text);
  return runSandbox('resolve', '--identity', name, ...args);
}

test('the Nemotron identity is unqualified, with its profile listed as applicable', () => {
  const run = resolveIdentityFile("my route's.yaml", `\uFEFF${IDENTITY.replaceAll('\n', '\r\n')}`, '--json');
  expect(run.status).toBe(0);
  expect(run.json()).toMatchObject({ outcome: 'unqualified', applicable: [PROFILE] });
  expect(run.json().qualifyCommand).toContain(`qualify ${PROFILE} --identity 'my route'\\''s.yaml'`);
});

test('under an authorization it gets the profile, for evidence only', () => {
  writeFileSync(
    join(cwd, 'authorization.json'),
    runModelfit(['authorize', '--root', root, '--identity', 'identity.yaml'], { cwd }).stdout,
  );
  const args = ['resolve', '--identity', 'identity.yaml', '--authorization', 'authorization.json', '--json'];
  expect(runSandbox(...args).json()).toMatchObject({ outcome: 'profile', profileId: PROFILE, evidenceOnly: true });
  const late = runSandbox(...args, '--now', '2099-01-01');
  expect([late.status, late.json().code]).toEqual([1, 'unauthorized']);
});

test('resolver.mjs works there as a library', () => {
  const script = `import { openCatalog } from './modelfit/bundle/lib/resolver.mjs';
    console.log(openCatalog('modelfit/bundle', 'modelfit/trust.json').resolve({}).code);`;
  writeFileSync(join(cwd, 'use.mjs'), script);
  expect(runNode('use.mjs', [], { cwd }).stdout).toBe('invalid-identity\n');
});

test('--explain shows the field that differs only in case', () => {
  const { stdout } = resolveIdentityFile('case.yaml', IDENTITY.replace('id: nvidia/', 'id: NVIDIA/'), '--explain');
  expect(stdout).toContain(`Profile ${PROFILE} does not apply`);
  expect(stdout).toMatch(/NO +modelIds .*differs only in case/);
});

test('a bad identity is a refusal that gives the line, and not the credential', () => {
  const run = resolveIdentityFile('bad.yaml', IDENTITY.replace('https://', 'https://me:hunter2@'), '--json');
  expect([run.status, run.json().code]).toEqual([1, 'invalid-identity']);
  expect(run.stderr).toContain('bad.yaml:9:');
  expect(run.stdout + run.stderr).not.toContain('hunter2');
});

test('verify names a stray file and exits 1', () => {
  writeFileSync(join(cwd, 'modelfit/bundle/catalog/stray.json'), '');
  expect(runSandbox('verify')).toMatchObject({ status: 1, stdout: 'extra: catalog/stray.json\n' });
});

import { readFile } from 'node:fs/promises';
import { expect, it } from 'vitest';
import { runInChildProcess } from '../../runtime/lifecycle/helper-process.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { createTempDirectory, readFilesRecursively, runNode } from '../support/cli.ts';
import { createIdentity, FIXED_ENDPOINT } from '../support/documents.ts';
import { buildTestCatalog, createDemoHome } from '../support/sandbox.ts';

const createEditResult = (path, value: unknown = 1, file = 'config') =>
  `({ protocol: 1, edits: [${JSON.stringify({ file, path, value })}] })`;

const INVALID_HELPER_CASES = {
  'edits outside its projection': [createEditResult(['theme']), 'edit-denied'],
  'edits the provider': [createEditResult(['provider', 'model']), 'edit-denied'],
  'edits a credential': [createEditResult(['provider', 'key']), 'edit-denied'],
  'edits the policy': [createEditResult(['policy', 'network']), 'edit-denied'],
  'replaces the whole file': [createEditResult([], {}), 'edit-denied'],
  'edits an undeclared file': [createEditResult(['settings'], 1, 'other'), 'edit-denied'],
  'writes a secret': [createEditResult(['settings', 'a'], `sk-${'0'.repeat(24)}`), 'edit-denied'],
  'uses another protocol': ['({ protocol: 2, edits: [] })', 'helper-failed'],
  'reads a file': [
    "process.getBuiltinModule('fs').readFileSync(process.execPath) && ({ protocol: 1, edits: [] })",
    'helper-failed',
  ],
  'starts a process': [
    "process.getBuiltinModule('child_process').execFileSync(process.execPath, ['-v']) && ({ protocol: 1, edits: [] })",
    'helper-failed',
  ],
  'opens a socket': [
    "new Promise((done, fail) => process.getBuiltinModule('net').createServer().on('error', fail).listen(0, '127.0.0.1', () => done({ protocol: 1, edits: [] })).unref())",
    'helper-failed',
  ],
  exits: ['process.exit(0)', 'helper-failed'],
  'never settles its promise': ['new Promise(() => {})', 'helper-failed'],
  refuses: ["({ protocol: 1, edits: [], refusal: 'not today' })", 'helper-refused'],
};
const ECHO_HELPER =
  '({ protocol: 1, edits: [], claims: [JSON.stringify([Object.keys(process.env), request.documents])] })';

const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
const bodies = [...Object.values(INVALID_HELPER_CASES).map(([body]) => body), ECHO_HELPER];
const helper = `export default (request) => [${bodies.map((body) => `() => ${body}`).join(',\n')}][request.input.settings.index]();`;
// The contract claims the protected keys too, so that only core's own check refuses them.
builder.addPackage('demo', { 'helper/settings.ts': helper }).spec.contracts[0].owns.config.push('provider', 'policy');
for (const index of bodies.keys())
  builder.admit(builder.addProfile({ models: [`acme/${index}`], input: { settings: { index } } }));
const catalog = await buildTestCatalog(builder);

it.each(Object.entries(INVALID_HELPER_CASES))('a helper that %s changes nothing', async (_, [body, code]) => {
  const home = createDemoHome();
  await expect(
    apply({ catalog, home, identity: createIdentity(`acme/${bodies.indexOf(body)}`) }),
  ).rejects.toMatchObject({
    code,
  });
  expect(readFilesRecursively(home)).toEqual({});
});

it('a helper sees no environment and no credential, and its result is only a claim', async () => {
  const home = createDemoHome({ provider: { url: FIXED_ENDPOINT, key: 'hunter2' } });
  await apply({ catalog, home, identity: createIdentity(`acme/${bodies.indexOf(ECHO_HELPER)}`) });
  const { claims, observed } = await status({ catalog, home });
  expect(JSON.parse(claims[0])).toEqual([[], { config: { provider: { url: FIXED_ENDPOINT, key: '[redacted]' } } }]);
  expect(JSON.stringify(observed)).not.toContain('redacted');
});

it('a helper keeps no module state between calls, and shares its process only with its own package', async () => {
  const code = Buffer.from(
    "let count = 0; export default () => { console.log('noise'); return [++count, process.pid] }",
  );
  const callHelper = async (packageId) =>
    JSON.parse((await runInChildProcess(packageId, { code, request: {}, variants: [{}] })).output)[0];
  const [first, second, other] = await Promise.all(['one', 'one', 'two'].map(callHelper));
  expect(first[0]).toBe(1);
  expect(second).toEqual(first);
  expect(other[1]).not.toBe(first[1]);
});

it.each([
  ['a rejected promise', 'Promise.reject(new Error())'],
  ['a timer that throws', 'setTimeout(() => { throw new Error() }, 20)'],
])('a helper that leaves %s does not fail the next call', async (packageId, statement) => {
  const callHelper = (source) =>
    runInChildProcess(packageId, { code: Buffer.from(source), request: {}, variants: [{}] });
  expect(await callHelper(`export default () => { ${statement}; return 1 }`)).toEqual({ output: '[1]' });
  expect(await callHelper('export default () => new Promise((done) => setTimeout(done, 100, 2))')).toEqual({
    output: '[2]',
  });
});

it.runIf(process.platform === 'linux')('a helper in an endless loop ends when its caller exits', async () => {
  const script = `
    import { runInChildProcess } from '${import.meta.dirname}/../../runtime/lifecycle/helper-process.ts';
    const callHelper = (source) => runInChildProcess('demo', { code: Buffer.from(source), request: {}, variants: [{}] });
    console.log((await callHelper('export default () => process.pid')).output);
    callHelper('export default () => { while (true); }');
    setTimeout(process.exit, 200);`;
  const [pid] = runNode(`${createTempDirectory({ 'caller.mjs': script })}/caller.mjs`, []).json();
  const isRunning = async () => /\) [^Z]/.test(await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => ''));
  await expect.poll(isRunning, { timeout: 10_000 }).toBe(false);
});

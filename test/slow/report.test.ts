import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, expect, it, onTestFinished } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { CLI, createTempDirectory, runModelfit } from '../support/cli.ts';
import { createIdentity, VALID_UNTIL } from '../support/documents.ts';

const HTML_TEXT = '</script><img src=x onerror="document.title=1"> <!--style--> $&';
const STORE_ERROR = `the renderer does not support parameters: ['store'], for model=qwen3.5 ${HTML_TEXT}`;
const HOSTED_MODEL = 'acme/alpha';
const BULK_PROFILE_COUNT = 10_000;

const createServer = (configuration) => ({ id: 'ollama', version: '0.24.0', configuration });

function createCell(configuration, variant, outcome, fields = {}) {
  const observation = { runtimeVersion: '1.0.0', observedAt: '2027-01-01T00:00:00Z', failures: [] };
  return { ...observation, configuration, server: createServer(configuration), variant, outcome, ...fields };
}

/** Adds a server on which `demo` has a fixed and an unfixed configuration, and on which `other` works. */
function addServerResults(builder) {
  const definition = 'agents/_catalog/servers/ollama.yaml';
  builder.files.set(definition, readFileSync(getInstalledPath(definition), 'utf8'));
  const storeFailure = { reason: 'the endpoint refused a request', status: 400, message: STORE_ERROR };
  const fix = { failures: [storeFailure], input: { settings: { store: false } }, profileId: 'served' };
  const cellsByPackage = {
    demo: [
      createCell('qwen3.5', 'defaults', 'fixed', fix),
      createCell('qwen3.5', 'reasoning', 'fixed', fix),
      createCell('qwen3-coder', 'defaults', 'works'),
      createCell('qwen3-coder', 'reasoning', 'unfixed', {
        failures: [{ reason: 'the endpoint refused a request', message: 'thinking is unavailable' }],
        triedSettings: ['settings.thinking = "off"'],
      }),
    ],
    other: [createCell('qwen3.5', 'defaults', 'works'), createCell('qwen3.5', 'reasoning', 'works')],
  };
  for (const [packageId, cells] of Object.entries(cellsByPackage)) {
    const results = {
      apiVersion: 'modelfit/v1',
      kind: 'MatrixResults',
      spec: { packageId, serverId: 'ollama', cells },
    };
    builder.files.set(`agents/_catalog/matrix/${packageId}/ollama.json`, results);
  }
  const selection = { modelIds: undefined, servers: ['ollama@0.24.0/qwen3.5'] };
  const { receipt } = builder.admit(builder.addProfile({ id: 'served', selection, input: fix.input }), {
    identities: [
      createIdentity('qwen3.5', { endpoint: { url: 'http://127.0.0.1/v1' }, server: createServer('qwen3.5') }),
    ],
    receipt: { endpoint: { kind: 'local', proxied: true, replies: 'script' }, validUntil: undefined },
    limitations: [{ kind: 'scripted-replies', description: 'the replies were scripted' }],
  });
  const [context] = receipt.spec.contexts;
  context.baselineRejection = { kind: 'rejected', status: 400, fields: ['store'] };
  context.scenarios[0].before = { passed: 0, failed: 3, unavailable: 2 };
}

async function writeTestReport() {
  const builder = new CatalogBuilder(createTempDirectory());
  builder.addPackage('other').metadata.displayName = 'Other agent';
  const hosted = builder.addProfile({ id: 'hosted', models: [HOSTED_MODEL] });
  hosted.spec.objective.observedInvalidState = HTML_TEXT;
  builder.admit(hosted);
  addServerResults(builder);
  await builder.write();
  for (let index = 0; index < BULK_PROFILE_COUNT; index++) builder.addProfile({ models: [`bulk/model-${index}`] });
  const { root } = await builder.build();
  return runModelfit(['report', '--root', root, '--json']).json().file;
}

const reportUrl = pathToFileURL(await writeTestReport()).href;
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' });
afterAll(() => browser.close());

/** Opens the report. The test fails if the page requests another file or logs anything. */
async function openReport(colorScheme = 'light') {
  const page = await browser.newPage({ colorScheme });
  const events = [];
  page.on('request', (request) => events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  page.on('pageerror', (error) => events.push(error.message));
  await page.goto(reportUrl);
  onTestFinished(async () => {
    await page.close();
    expect(events).toEqual([reportUrl]);
  });
  return page;
}

const listModels = (page) => page.locator('#rows th code').allTextContents();

/** Returns the text of each term of each section in the open dialog. */
function readDetails(page) {
  return page
    .locator('dialog[open] dl')
    .evaluateAll((lists) =>
      lists.map((list) =>
        Object.fromEntries(
          [...list.querySelectorAll('dt')].map((term) => [term.textContent, term.nextSibling.textContent]),
        ),
      ),
    );
}

it('pages and filters 10,000 profiles', async () => {
  const page = await openReport();
  await page.getByRole('button', { name: 'Show more' }).click();
  expect(await page.getByRole('status').textContent()).toBe(`Showing 400 of ${BULK_PROFILE_COUNT + 3} rows`);
  await page.locator('#model').fill('MODEL-999');
  expect(await listModels(page)).toHaveLength(11);
  await page.locator('#model').fill('');
  for (const [selector, label, expectedModels] of [
    ['#agent', 'Other agent', ['qwen3.5']],
    ['#server', 'Ollama 0.24.0', ['qwen3-coder', 'qwen3.5']],
    ['#status', 'No known fix', ['qwen3-coder']],
    ['#evidence', 'Real model', [HOSTED_MODEL]],
  ]) {
    await page.locator(selector).selectOption({ label });
    expect(await listModels(page)).toEqual(expectedModels);
    await page.locator(selector).selectOption('');
  }
});

it("finds a fix from a pasted error, and shows the server's text as text", async () => {
  const page = await openReport();
  const query = page.getByLabel('Error text');
  await query.fill('ECONNREFUSED');
  expect(await page.getByText('Nothing here matches').isVisible()).toBe(true);
  await query.fill("Error: 400 the renderer does not support parameters: ['store'], for model=mine");
  expect(await page.getByRole('status').textContent()).toBe('No exact match; these are similar. Showing 1 of 1 rows');
  await page.getByRole('button', { name: /^Known fix/ }).click();
  expect(await readDetails(page)).toMatchObject([
    {
      Failure: `the endpoint refused a request${STORE_ERROR}`,
      Settings: 'settings.store = false',
      Command: expect.stringMatching(/^modelfit fix --package demoCopy/),
      Evidence: expect.stringMatching(/^Scripted replies/),
    },
  ]);
  expect(await page.locator('dialog td').allTextContents()).toEqual(['', '0', '3', '2', '1', '0', '0']);
});

it('moves between cells by keyboard alone, and shows a failure that nothing fixes', async () => {
  const page = await openReport();
  const pressKeys = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await pressKeys(...Array(7).fill('Tab'), 'Enter');
  expect(Object.values((await readDetails(page))[0])).toEqual(
    expect.arrayContaining([HTML_TEXT, `until ${VALID_UNTIL}`, 'the runtime passes without this profile']),
  );
  await pressKeys('Escape', 'ArrowDown', 'Enter');
  expect(await page.locator('dialog h3').allTextContents()).toEqual([
    'No known fix with reasoning',
    'Works with defaults',
  ]);
  const [unfixed] = await readDetails(page);
  expect(unfixed).toMatchObject({ 'Settings tried': 'settings.thinking = "off"' });
  expect(unfixed).not.toHaveProperty('Command');
  await pressKeys('Escape', 'ArrowDown', 'ArrowRight');
  expect(await page.locator(':focus').textContent()).toBe('WorksScripted replies');
  await pressKeys('Tab');
  expect(await page.locator(':focus').textContent()).toBe('Show more');
});

it('shows a command that runs in a shell as printed', async () => {
  const page = await openReport();
  await page.locator('.cell').first().click();
  const command = await page.locator('.command code').textContent();
  expect(command).toBe('modelfit fix --package demo');
  const cwd = await new CatalogBuilder(createTempDirectory()).write();
  const env = { ...process.env, CLI, HOME: createTempDirectory() };
  const script = `modelfit() { node "$CLI" "$@"; }; ${command}`;
  expect(spawnSync('sh', ['-c', script], { cwd, env, encoding: 'utf8' }).stderr).toContain('has no config of demo');
});

it('distinguishes the kinds of evidence without color', async () => {
  const page = await openReport();
  const shapes = await page.locator('#legend .evidence').evaluateAll((badges) =>
    badges.map((badge) => {
      const { borderStyle, backgroundColor } = getComputedStyle(badge);
      return [badge.textContent, borderStyle, backgroundColor === 'rgba(0, 0, 0, 0)' ? 'outlined' : 'filled'];
    }),
  );
  expect(shapes).toEqual([
    ['Real model', 'solid', 'filled'],
    ['Scripted replies', 'solid', 'outlined'],
    ['Replay', 'dashed', 'outlined'],
  ]);
});

it.each(['light', 'dark'])('has readable contrast in %s', async (scheme) => {
  const page = await openReport(scheme);
  const getLuminance = async (selector, property) => {
    const element = page.locator(selector).first();
    const color = await element.evaluate((node, name) => getComputedStyle(node)[name], property);
    const [red, green, blue] = color.match(/\d+/g).map((channel) => (channel / 255) ** 2.2);
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const background = await getLuminance('body', 'backgroundColor');
  for (const selector of ['body', '.excerpt', '.supported', '.unfixed', '.unqualified']) {
    const text = await getLuminance(selector, 'color');
    expect(scheme === 'dark' ? text / background : background / text).toBeGreaterThan(7);
  }
});

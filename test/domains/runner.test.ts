import { existsSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { createDraftManifest } from '../../generator/authoring/templates.ts';
import { choosePlanPreset, runDomainTask, summarizeRun } from '../../generator/qualify/tasks/runner.ts';
import { createTempDirectory } from '../support/cli.ts';
import {
  createExitResult,
  createOverlayText,
  type Files,
  loadDomainProfile,
  runScriptedTask,
  type Trace,
} from './support.ts';

const nodeCli = loadDomainProfile('node-cli');
const pythonCli = loadDomainProfile('python-cli');
const ECHO = { 'cli.js': 'console.log(process.argv.slice(2).join("+").replace("--help", "usage: [--loud] WORD"));\n' };
const printUsage = async () => createExitResult('usage');

const listFailureKinds = ({ record }: Trace) =>
  record.report.results.flatMap((result) => ('kind' in result ? [result.kind] : []));
const runWithoutRepairs = (goal: string, work: Files, profile = nodeCli) =>
  runScriptedTask({ profile, goal, maxRepairs: 0 }, [work]);

describe('the goal', () => {
  const listRequiredCheckIds = async (goal: string) =>
    (await runScriptedTask({ profile: nodeCli, goal }, [new Error('stop')])).record.notRun;

  it.each([
    ['Add Tests.', ['node_tests_pass']],
    ['Explain it in `README.md`.', ['cli_output_claims', 'help_binding']],
    ['`node cli.js a` should print `a`', ['cli_goal_examples']],
    ['Rank contests, without tests.', []],
    ['Handle `cli.js list tests`.', []],
    ['`rm -rf x` prints `done`', []],
  ])('%s adds %j', async (goal, added) => {
    const always = await listRequiredCheckIds('Write a tool.');
    expect((await listRequiredCheckIds(goal)).filter((id) => !always.includes(id))).toEqual(added);
  });

  it('never removes a required check', async () => {
    const words = fc.constantFrom('no', 'skip', 'without', 'tests', 'readme', 'build', 'cli_probe', 'checks', '`');
    const earlier = await listRequiredCheckIds('Write a tool with tests.');
    const property = fc.property(fc.array(words), async (more) => {
      expect(await listRequiredCheckIds(`Write a tool with tests. ${more.join(' ')}`)).toEqual(
        expect.arrayContaining(earlier),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  it('passes the arguments of an example as they are quoted, to the entry alone', async () => {
    const run = await runWithoutRepairs('`cli.js "a b" \'$HOME\'` prints `a b+$HOME`', ECHO);
    expect(run.record.status).toBe('accepted');
    expect(run.requests.at(-1)).toMatchObject({ program: 'node', args: ['./cli.js', 'a b', '$HOME'], network: false });
  });
});

describe('checks', () => {
  it.each([
    ['$ node cli.js --loud a\n--loud+a', []],
    ['$ node cli.js a\nb', ['probe.output']],
    ['$ node cli.js --quiet\n--quiet', ['probe.help']],
    ['Run it.', ['probe.undocumented']],
  ])('compare a README with the real output: %j', async (session, kinds) => {
    const readme = `# Tool\r\n\r\n\`\`\`\r\n${session}\r\n\`\`\`\r\nMore.\r\n`;
    expect(listFailureKinds(await runWithoutRepairs('Add a README.', { ...ECHO, 'README.md': readme }))).toEqual(kinds);
  });

  it('detect nondeterministic output', async () => {
    const check =
      '[[checks.stable]]\nid = "cli_rerun_consistency"\nparams = { entry = "cli.js", usage_paths = ["README.md"], timeout_seconds = 9 }';
    const profile = loadDomainProfile('stricter', { 'node-cli/overlay.toml': createOverlayText('node-cli', check) });
    const random = { 'cli.js': 'console.log(Math.random());' };
    expect(listFailureKinds(await runWithoutRepairs('Write it.', random, profile))).toEqual(['probe.inconsistent']);
  });

  it.each([
    [{}, ['scaffold.missing']],
    [{ 'a.md': '' }, []],
    [{ 'a.md': '', 'b.md': '' }, ['scaffold.ambiguous']],
  ])('count the members of a group: %j', async (files, kinds) => {
    const group =
      '[[artifacts.groups]]\nid = "notes"\ncardinality = "exactly_one_of"\npaths = ["a.md", "b.md"]\npreferred = "a.md"';
    const profile = loadDomainProfile('stricter', { 'node-cli/overlay.toml': createOverlayText('node-cli', group) });
    expect(
      listFailureKinds(await runScriptedTask({ profile, goal: 'Write it.' }, [{ ...ECHO, ...files }], printUsage)),
    ).toEqual(kinds);
  });

  it('repair invariants with no turn, and keep what the agent wrote', async () => {
    const work = { ...ECHO, 'package.json': '{"name": "mine", "type": "module"}' };
    const { record, workspace } = await runScriptedTask({ profile: nodeCli, goal: 'Write it.' }, [work], printUsage);
    expect(record).toMatchObject({ status: 'accepted', turns: 1 });
    expect(readFileSync(join(workspace, 'cli.js'), 'utf8')).toBe(`#!/usr/bin/env node\n${ECHO['cli.js']}`);
    const manifest = JSON.parse(readFileSync(join(workspace, 'package.json'), 'utf8'));
    expect(manifest).toMatchObject({ name: 'mine', type: 'module', bin: 'cli.js' });
  });

  it.each([
    [pythonCli, { 'requirements.txt': '--index-url https://example.test\n' }],
    [pythonCli, { 'requirements.txt': 'tool @ https://example.test/tool.whl\n' }],
    [nodeCli, { 'package.json': '{"dependencies": {"tool": "github:someone/tool"}}' }],
    [nodeCli, { 'package.json': '{"dependencies": {"tool": "1"}}', '.npmrc': 'registry=https://example.test' }],
  ])('install only named packages from the registry (%#)', async (profile, files) => {
    const task = { profile, goal: 'Write it.', allowDependencySetup: true };
    const run = await runScriptedTask(task, [{ ...ECHO, 'main.py': '', ...files }], printUsage);
    expect(listFailureKinds(run)).toEqual(['dependency.unsupported']);
    expect(run.requests).toEqual([]);
  });

  it('neither read nor write through a link that leaves the workspace', async () => {
    const outside = createTempDirectory({ 'package.json': '{"name": "private"}' });
    const workspace = createTempDirectory();
    symlinkSync(join(outside, 'package.json'), join(workspace, 'package.json'));
    await runScriptedTask({ profile: nodeCli, goal: 'Write it.', workspace }, [ECHO], printUsage);
    expect(readFileSync(join(outside, 'package.json'), 'utf8')).toBe('{"name": "private"}');
    expect(readFileSync(join(workspace, 'package.json'), 'utf8')).not.toContain('"name": "private"');
  });
});

describe('the runner', () => {
  it.each([
    [{ flag: 'none', task: 'profile' }, 'none', 'flag'],
    [{ task: 'profile' }, 'profile', 'task'],
    [{}, 'none', 'default'],
  ])('given %j, records the plan preset %s with the source %s', async (presets, planPreset, planPresetSource) => {
    const task = { profile: nodeCli, goal: 'Write it.', planPreset: choosePlanPreset(presets) };
    const { record } = await runScriptedTask(task, []);
    expect(record).toMatchObject({ planPreset, planPresetSource });
    expect(record.handoff).toContain(`Plan preset: ${planPreset} (source: ${planPresetSource})`);
  });

  it('bounds repairs over the whole run', async () => {
    const { turns } = await runScriptedTask(
      { profile: nodeCli, goal: 'Write it.', planPreset: { preset: 'profile', source: 'task' }, maxRepairs: 1 },
      [],
    );
    expect(turns.map(({ step }) => step)).toEqual(['implementation', 'repair-1', 'review']);
  });

  it('gives guidance only after its trigger matches', async () => {
    const { turns } = await runScriptedTask(
      { profile: nodeCli, goal: 'Write it.' },
      [{ 'cli.js': 'const = 1;' }, ECHO],
      printUsage,
    );
    expect(turns.map(({ prompt }) => prompt.includes('Fix the first error'))).toEqual([false, true]);
  });

  it('caps a draft at static', async () => {
    const profile = loadDomainProfile('notes', { 'notes/manifest.toml': createDraftManifest('notes') });
    const { record } = await runWithoutRepairs('Take notes.', { 'README.md': '' }, profile);
    expect(record).toMatchObject({ status: 'accepted', assurance: 'static' });
    expect(record.reasons).toContain('profile_not_admitted');
  });

  it('returns a record when the agent throws, or removes its workspace', async () => {
    const workspace = createTempDirectory();
    const task = { profile: nodeCli, goal: 'Write it.', workspace };
    const throwError = () => Promise.reject(new Error('crashed'));
    const removeWorkspace = async () => {
      rmSync(workspace, { recursive: true });
      return { ok: true } as const;
    };
    for (const runAgentTurn of [throwError, removeWorkspace]) {
      expect(await runDomainTask(task, { runAgentTurn, runProcess: printUsage })).toMatchObject({ status: 'aborted' });
    }
    expect(existsSync(workspace)).toBe(false);
  });

  it('escapes the goal in a handoff, and omits it from a summary', async () => {
    const { record } = await runWithoutRepairs('Secret plan\n# Forged heading\u001b[2J', {});
    expect(record.handoff).toContain('\n    # Forged heading\\u001b[2J\n');
    expect(JSON.stringify(summarizeRun(record))).not.toContain('Secret plan');
  });
});

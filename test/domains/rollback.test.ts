import { readdirSync, readFileSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { createSnapshot, listRegressions } from '../../generator/qualify/tasks/rollback.ts';
import { createTempDirectory } from '../support/cli.ts';
import { createExitResult, loadDomainProfile, runScriptedTask, writeFiles } from './support.ts';

const VERDICTS = { P: 'pass', F: 'artifact-failure', E: 'oracle-error' };

/** `verdicts` has one letter per check: the first is of the build stage, the others are of the probe stage. */
function createReport(verdicts: string) {
  const results = [...verdicts].map((letter, index) => ({
    id: String(index),
    stage: index === 0 ? 'build' : 'probe',
    verdict: VERDICTS[letter],
  }));
  return { results, notRun: [] };
}

it.each([
  ['an earlier stage fails', 'PFFF', 'F', ['0']],
  ['one more check of the stage fails', 'PFPP', 'PFFP', ['2']],
  ['a fixed build reveals failures of a later stage', 'F', 'PFFF', []],
  ['as many checks fail as before', 'PFPP', 'PPFP', []],
  ['the new failure had no verdict before', 'PFEP', 'PFFP', []],
  ['every check passes', 'PFPP', 'PPPP', []],
])('lists the regressions when %s', (_, before, after, expected) => {
  expect(listRegressions(createReport(before), createReport(after)).map(({ id }) => id)).toEqual(expected);
});

it('restores the files, reports the restored work, and tells the next repair what broke', async () => {
  const source = '#!/usr/bin/env node\nconsole.log("usage");\n';
  const { record, turns, workspace } = await runScriptedTask(
    { profile: loadDomainProfile('node-cli'), goal: '`cli.js a` prints `b`' },
    [{ 'cli.js': source }, { 'cli.js': 'const = 1;' }, { 'lib/extra.js': 'let let;' }],
    async () => createExitResult('usage'),
  );
  expect(record).toMatchObject({ status: 'rejected', repairs: 2, rollbacks: 2, notRun: [] });
  expect(record.handoff).toContain('## cli_goal_examples failed');
  expect(readdirSync(workspace).sort()).toEqual(['cli.js', 'package.json']);
  expect(readFileSync(join(workspace, 'cli.js'), 'utf8')).toBe(source);
  expect(turns[1].prompt).not.toContain('rolled back');
  expect(turns[2].prompt).toMatch(/must print "b".*rolled back.*cli\.js:2:/s);
});

it('restores deleted files and links, and changes nothing outside the workspace', () => {
  const outside = createTempDirectory({ 'file.txt': 'outside' });
  const workspace = createTempDirectory({ 'src/file.txt': 'inside' });
  symlinkSync(outside, join(workspace, 'link'));
  using snapshot = createSnapshot(workspace);
  rmSync(join(workspace, 'src'), { recursive: true });
  symlinkSync(outside, join(workspace, 'src'));
  writeFiles(workspace, { '.hidden': '' });

  snapshot.restore();
  expect(readdirSync(workspace).sort()).toEqual(['link', 'src']);
  expect(readFileSync(join(workspace, 'src/file.txt'), 'utf8')).toBe('inside');
  expect(readlinkSync(join(workspace, 'link'))).toBe(outside);
  expect(readFileSync(join(outside, 'file.txt'), 'utf8')).toBe('outside');
});

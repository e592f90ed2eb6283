import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { describeMatrix, PROFILE_FIXTURES } from './matrix/matrix.ts';
import { createExitResult, loadDrafts } from './support.ts';

// test/slow/domains.test.ts runs the same matrix on the real interpreters.
describeMatrix((row) => async ({ args, cwd }) => {
  const source = readFileSync(join(cwd, row.entry), 'utf8');
  const greeting = source.endsWith(row.correct) ? 'Hello' : 'Bye';
  if (args.includes('--eval')) {
    const { paths } = JSON.parse(args.at(-1));
    const responses = paths.map((path) => ({ status: 200, body: `${greeting}, ${path.slice(1)}!` }));
    return createExitResult(JSON.stringify({ isListening: true, responses, serverOutput: '' }));
  }
  if (args[0] !== `./${row.entry}`) {
    const error = { file: row.entry, line: 2, column: 5, message: 'invalid syntax' };
    return createExitResult(source === row.uncompilable ? JSON.stringify(error) : '');
  }
  return createExitResult(args[1] === '--help' ? 'usage' : `${greeting}, ${args[1]}!\n`);
});

it('has a fixture for every admitted Domain Profile', () => {
  const admitted = loadDrafts().profiles.filter(({ status }) => status === 'admitted');
  expect(PROFILE_FIXTURES.map(({ id }) => id)).toEqual(admitted.map(({ id }) => id));
});

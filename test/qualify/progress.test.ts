import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { openProgressDisplay } from '../../generator/cli/progress.ts';
import { prefixProgress } from '../../generator/qualify/progress.ts';

beforeEach(() => void vi.useFakeTimers().stubEnv('TERM', 'xterm'));
afterEach(() => void vi.useRealTimers().unstubAllEnvs());

function openDisplay(isTTY) {
  const stream = Object.assign(new PassThrough({ encoding: 'utf8' }), { isTTY });
  const display = openProgressDisplay(stream);
  return { display, report: prefixProgress(display.report, 'after'), readOutput: () => stream.read() ?? '' };
}

it('prints one plain line for each report on a pipe, and escapes control characters', () => {
  const { report, readOutput } = openDisplay(false);
  report('running', { task: 'tool-calls' });
  vi.advanceTimersByTime(2500);
  report('retrying \u001b[2J');
  report('finished', { task: 'tool-calls', done: true });
  const output = readOutput();
  expect(output).not.toContain('\u001b');
  expect(output.split('\n')).toEqual([
    'after, tool-calls: running',
    expect.stringMatching(/^after: retrying /),
    'after, tool-calls: finished (2 s)',
    '',
  ]);
});

it('updates the elapsed time of each running task on a terminal, until it is disposed of', () => {
  const { display, report, readOutput } = openDisplay(true);
  report('running', { task: 'tool-calls' });
  report('running', { task: 'subagent' });
  readOutput();
  vi.advanceTimersByTime(1000);
  expect(stripVTControlCharacters(readOutput())).toMatch(/tool-calls: running \(1 s\)\n.*subagent: running \(1 s\)/);

  display[Symbol.dispose]();
  vi.advanceTimersByTime(5000);
  expect(stripVTControlCharacters(readOutput())).toBe('');
});

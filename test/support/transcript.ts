import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import { CLI } from './cli.ts';

/** Runs the commands in a page's `console` blocks in one shell. Each must print the lines below it, where "…" is any text. */
export async function runTranscript(page, { cwd, env = {} }) {
  const blocks = [...readFileSync(getInstalledPath(page), 'utf8').matchAll(/^```console\n(.*?)^```/gms)].map(
    ([, block]) => block,
  );
  const steps = blocks
    .join('')
    .split(/^\$ /m)
    .slice(1)
    .map((step) => step.trimEnd().split('\n'));
  const script = [
    `modelfit() { node ${quoteShellArgument(CLI)} "$@"; }`,
    'exec 2>&1',
    ...steps.map(([command]) => `${command}\nprintf '\\0%s\\0' $?`),
  ];
  const shell = spawn('bash', ['-c', script.join('\n')], {
    cwd,
    // OpenClaw prints nothing where it finds the test runner's variable.
    env: { ...process.env, VITEST: undefined, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const parts = (await text(shell.stdout)).split('\0');

  expect(steps.length).toBeGreaterThan(0);
  for (const [index, [command, ...lines]] of steps.entries()) {
    const [output, exitCode] = parts.slice(2 * index);
    const showsFailure = lines.some((line) => line.includes('hint:'));
    expect(exitCode, `${command}\n${output}`).toBe(showsFailure ? '1' : '0');
    for (const line of lines) {
      const pattern = RegExp.escape(line)
        .replaceAll('…', '.*')
        .replace(/(\\x20)+/g, ' +');
      expect(output, command).toMatch(new RegExp(`^${pattern}`, 'm'));
    }
  }
}

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import { CLI, createTempDirectory, runModelfit, runNode } from '../support/cli.ts';
import { ALPHA, createDemoBuilder, createDemoHome, editConfig } from '../support/sandbox.ts';

/** Runs the first command in `output` that matches `pattern` in a shell, from an unrelated directory. */
function runPrintedCommand(output, pattern = /`(.+?)`/) {
  const [, command] = pattern.exec(output);
  const script = `modelfit() { node ${quoteShellArgument(CLI)} "$@"; }\n${command}`;
  const { status, stdout, stderr } = spawnSync('sh', ['-c', script], { cwd: createTempDirectory(), encoding: 'utf8' });
  expect(status, `${command}\n${stdout}${stderr}`).toBe(0);
}

it('the next step after init works on the same root', () => {
  const root = join(createTempDirectory(), "our team's catalog");
  runPrintedCommand(runModelfit(['init', 'pi', '--root', root]).stdout, /Next: (.+)/);
});

it("the remedy for drift works on the same home, from modelfit and from the bundle's script", async () => {
  const { root } = await createDemoBuilder().builder.build();
  const home = createDemoHome();
  const identity = join(createTempDirectory({ 'identity.json': JSON.stringify(ALPHA) }), 'identity.json');
  const flags = ['--home', home, '--root', root];
  expect(runModelfit(['apply', '--identity', identity, ...flags]).status).toBe(0);
  for (const [script, executable] of [
    [CLI, 'modelfit'],
    [join(root, 'dist-catalog/lib/sandbox.mjs'), 'node'],
  ]) {
    editConfig(home, ['settings', 'tokenField'], undefined);
    const { stderr } = runNode(script, ['restart', ...flags]);
    expect(stderr).toContain(`run \`${executable} `);
    runPrintedCommand(stderr);
  }
  expect(runModelfit(['restart', ...flags]).status).toBe(0);
});

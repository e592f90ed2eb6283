import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { openHome } from '../../runtime/lifecycle/home.ts';
import { apply, recover } from '../../runtime/lifecycle/operations.ts';
import { readState } from '../../runtime/lifecycle/state.ts';
import { status } from '../../runtime/lifecycle/status.ts';
import { PHASES } from '../../runtime/lifecycle/transition.ts';
import { createTempDirectory, runNode } from '../support/cli.ts';
import { selectExtendedCases } from '../support/extended-cases.ts';
import { createDeployment, createRoutesBuilder } from '../support/routes-package.ts';
import { createRuntimesCatalog, RUNTIMES } from '../support/runtimes.ts';
import { copyDirectory, editConfig, readAgentFiles } from '../support/sandbox.ts';

const [shippedBuild, routesBuild] = await Promise.all([createRuntimesCatalog().build(), createRoutesBuilder().build()]);

const getSandboxScript = ({ root }) => join(root, 'dist-catalog/lib/sandbox.mjs');

function runInterrupted(build, failure, writeIndex, args) {
  const NODE_OPTIONS = `--require ${JSON.stringify(fileURLToPath(new URL('interrupt.cjs', import.meta.url)))}`;
  const { status, stderr } = runNode(getSandboxScript(build), args, {
    env: { ...process.env, NODE_OPTIONS, INTERRUPT: `${failure}:${writeIndex}` },
  });
  if (status !== 0)
    expect([status, stderr]).toEqual(failure === 'kill' ? [null, ''] : [1, expect.stringContaining('no space left')]);
  return status !== 0;
}

/** Interrupts the command at each of its writes in turn, and recovers. Returns the phases in which it was interrupted. */
async function interruptEveryWrite(failure, home, args, build = shippedBuild) {
  const { catalog } = build;
  // A config names the absolute path of its plugins, so every run uses the same directory.
  const initialCopy = copyDirectory(home);
  const readOutcome = async () => ({ files: readAgentFiles(home), summary: (await status({ catalog, home })).summary });
  const initial = await readOutcome();
  const previous = readState(openHome(home)).agents;
  expect(runNode(getSandboxScript(build), [...args, '--home', home])).toMatchObject({ status: 0 });
  const completed = await readOutcome();

  const phases = new Set();
  for (let writeIndex = 1; ; writeIndex++) {
    rmSync(home, { recursive: true });
    cpSync(initialCopy, home, { recursive: true });
    if (!runInterrupted(build, failure, writeIndex, [...args, '--home', home])) return [...phases];
    const agents = Object.entries(readState(openHome(home)).agents);
    const journal = agents.find(([packageId, agent]) => agent.journal?.id !== previous[packageId]?.journal?.id)?.[1]
      .journal;
    if (journal) phases.add(journal.lastCompletedPhase);
    runInterrupted(build, 'kill', 2 + (writeIndex % 5), ['recover', '--home', home]);
    await recover({ catalog, home });
    expect(await readOutcome(), `interrupted at write ${writeIndex}`).toEqual(journal ? completed : initial);
  }
}

// The journal is the same for every package, so the default run takes one that also installs plugins.
describe.each([RUNTIMES[0], ...selectExtendedCases(...RUNTIMES.slice(1))])(
  '$packageId',
  ({ files, identities: [first, second] }) => {
    const createApplyArguments = (identity) => [
      'apply',
      '--api-key-env',
      'KEY',
      '--identity',
      join(createTempDirectory({ 'identity.json': JSON.stringify(identity) }), 'identity.json'),
    ];
    const createAppliedHome = async (identity, homeFiles = files) => {
      const home = createTempDirectory(homeFiles);
      await apply({ catalog: shippedBuild.catalog, home, identity, apiKeyEnv: 'KEY' });
      return home;
    };

    it('survives a kill in every phase of a switch, and a second one during recovery', async () => {
      expect(await interruptEveryWrite('kill', await createAppliedHome(first), createApplyArguments(second))).toEqual(
        PHASES,
      );
    });

    it('survives a kill while onboarding, restoring and unapplying', async () => {
      expect(await interruptEveryWrite('kill', createTempDirectory(files), createApplyArguments(first))).toEqual(
        PHASES,
      );
      expect(
        await interruptEveryWrite('kill', await createAppliedHome(second, {}), [
          'restore',
          '--from',
          await createAppliedHome(first),
        ]),
      ).toEqual(PHASES);
      expect(await interruptEveryWrite('kill', await createAppliedHome(first), ['unapply'])).toEqual(PHASES);
    });

    it('survives a disk that fills up at any write', async () => {
      expect(await interruptEveryWrite('full', await createAppliedHome(first), createApplyArguments(second))).toEqual(
        PHASES.slice(0, -1),
      );
    });
  },
);

describe('a deployment, in a home with a second agent', () => {
  const DEPLOYMENTS = [
    { plain: ['default'] },
    { alpha: ['default'], beta: ['fallback'] },
    { gamma: ['default'], alpha: ['fallback'], plain: ['agent:coder'] },
    { plain: ['default'], alpha: ['fallback'], beta: ['fallback'], gamma: ['agent:coder'] },
  ];

  async function createSharedHome(routeCount) {
    const options = { catalog: routesBuild.catalog, home: createTempDirectory() };
    await apply({ ...options, deployment: createDeployment(DEPLOYMENTS[1], 'second') });
    await apply({ ...options, deployment: createDeployment(DEPLOYMENTS[routeCount - 1]) });
    return options.home;
  }

  it.each([
    [1, 4],
    [3, 2],
  ])('survives a kill in every phase of a change from %i routes to %i', async (routeCount, nextRouteCount) => {
    const directory = createTempDirectory({
      'routes.json': JSON.stringify(createDeployment(DEPLOYMENTS[nextRouteCount - 1])),
    });
    const args = ['apply', '--deployment', join(directory, 'routes.json')];
    expect(await interruptEveryWrite('kill', await createSharedHome(routeCount), args, routesBuild)).toEqual(PHASES);
  });

  it.each(['rebuild', 'unapply'])('survives a kill in %s, after the user has added a route', async (command) => {
    const home = await createSharedHome(2);
    editConfig(home, ['agents', 'reviewer'], 'inference/gamma');
    expect(await interruptEveryWrite('kill', home, [command, '--package', 'demo'], routesBuild)).toEqual(PHASES);
  });
});

import { mkdtempDisposableSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { replaceFile } from '../../runtime/util/atomic-write.ts';
import { formatTable } from '../../runtime/util/text.ts';
import { runContender, timeAnswers } from './answers.ts';
import { timeBuilds, timeShippedBuilds } from './builds.ts';
import { timeCommands } from './commands.ts';
import { timeDeployments } from './deployments.ts';
import { timeHelperEdit, timeUpgrade } from './maintenance.ts';
import { measureInterleaved, timeCli } from './measure.ts';
import { timeQualification } from './qualification.ts';
import { computeRatios } from './ratios.ts';
import { writeWorkload } from './workload.ts';

const SIZES = [10, 1000, 10_000];
const SHAPES = [
  ['one model', 500],
  ['one model', 5000],
  ['one profile', 100],
  ['one profile', 1000],
];
const ROUNDS = 3;
const formatValue = (value) => (typeof value === 'number' ? String(Number(value.toPrecision(3))) : (value ?? ''));
const print = (rows) => console.log(`${formatTable(rows.map((row) => row.map(formatValue)))}\n`);

using temporaryDirectory = mkdtempDisposableSync(join(tmpdir(), 'modelfit-bench-'));
const getWorkloadDirectory = (shape, size) => join(temporaryDirectory.path, `${shape.replace(' ', '-')}-${size}`);

async function withWorkload(size, shape, work) {
  console.error(`${shape}, ${size}`);
  const directory = getWorkloadDirectory(shape, size);
  const workload = await writeWorkload(join(directory, 'ours'), size, shape);
  return { shape, size, ...(await work(workload, directory)), commands: await timeCommands(workload, directory) };
}

const shipped = await timeShippedBuilds(temporaryDirectory.path, 5 * ROUNDS);
const deployments = await timeDeployments(temporaryDirectory.path, ROUNDS);
const maintenance = {
  upgrade2: await timeUpgrade(temporaryDirectory.path, 2),
  upgrade20: await timeUpgrade(temporaryDirectory.path, 20),
  edit10: await timeHelperEdit(temporaryDirectory.path, 10, ROUNDS),
  edit1000: await timeHelperEdit(temporaryDirectory.path, 1000, ROUNDS),
};
const spread = [];
for (const size of SIZES) {
  const measureContenders = async (workload, directory) => ({
    builds: await timeBuilds(workload, directory, ROUNDS),
    answers: await timeAnswers(workload, directory, ROUNDS),
  });
  spread.push(await withWorkload(size, 'spread', measureContenders));
}
const createFirstAnswerRunner = (size) => () => runContender('modelfit', getWorkloadDirectory('spread', size), 'first');
const growth = await measureInterleaved(41, {
  smallest: createFirstAnswerRunner(SIZES[0]),
  largest: createFirstAnswerRunner(SIZES.at(-1)),
});
const runs = [...spread];
for (const [shape, size] of SHAPES) {
  runs.push(
    await withWorkload(size, shape, async ({ root }) => ({
      builds: { empty: await timeCli('build', '--root', root) },
    })),
  );
}
const qualification = await timeQualification(temporaryDirectory.path, ROUNDS);

const FIGURES = {
  'opa build, ms': ({ builds }) => builds.opa.ms,
  'fresh-clone build, ms': ({ builds }) => builds.clone.ms,
  'build into an empty directory, ms': ({ builds }) => builds.empty.ms,
  'rebuild, ms': ({ builds }) => builds.rebuild.ms,
  ...Object.fromEntries(
    Object.keys(spread[0].answers.first).flatMap((name) => [
      [`${name} first answer, ms`, ({ answers }) => answers.first[name].ms],
      [`${name} warm, µs`, ({ answers }) => answers.warm[name].us],
    ]),
  ),
  'modelfit uncached, µs': ({ answers }) => answers.warm['modelfit-uncached'].us,
  'sandbox.mjs resolve, ms': ({ answers }) => answers.resolve.ms,
  'opa eval, ms': ({ answers }) => answers.opaEval.ms,
};
const ratios = computeRatios({
  medium: spread[1],
  large: spread[2],
  growth,
  shipped,
  deployments,
  qualification,
  maintenance,
});
print([['PROFILES', ...SIZES], ...Object.entries(FIGURES).map(([name, figure]) => [name, ...spread.map(figure)])]);
print([
  ['MS', 'build', ...Object.keys(runs[0].commands)],
  ...runs.map(({ shape, size, builds, commands }) => [
    `${shape}, ${size}`,
    builds.empty.ms,
    ...Object.values(commands),
  ]),
]);
print([
  ['', 'OURS', 'PEER', 'RATIO', 'TARGET'],
  ...ratios.map((row) => [...Object.values(row), row.target && (row.ratio < row.target ? 'short' : 'met')]),
]);

const machine = { cpu: cpus()[0].model, cores: availableParallelism(), node: process.version };
replaceFile(
  getInstalledPath('test/bench/out/results.json'),
  `${JSON.stringify({ machine, ratios, runs, deployments }, (key, value) => (key === 'stdout' ? undefined : value), 2)}\n`,
);

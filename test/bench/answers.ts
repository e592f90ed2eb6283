import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { getFlagKey } from './flag-key.mjs';
import { measureInterleaved, timeNode, timeProcess } from './measure.ts';
import { buildPreviousRelease } from './previous-release.ts';
import { createBenchIdentity } from './workload.ts';

const QUERY_COUNT = 20_000;
const CONTENDER_NAMES = ['modelfit', 'modelfit-0.1.0', 'opa-wasm', 'flagd-core'];

export async function runContender(name, directory, mode) {
  return JSON.parse((await timeNode(getInstalledPath('test/bench/contender.mjs'), name, directory, mode)).stdout);
}

/** Times the first answer and a warm one, after checking that all contenders answer as the sources say. */
export async function timeAnswers(workload, directory, rounds) {
  const queries = await writeQueries(workload, directory);
  await writePeers(workload, directory);
  copyFileSync(join(buildPreviousRelease(), 'dist/runtime/resolver.mjs'), join(directory, 'previous-resolver.mjs'));
  const expected = {
    first: queries[1].expected,
    warm: computeSha256Hex(JSON.stringify(queries.map((query) => query.expected))),
  };
  const compareContenders = (mode, names) => {
    const run = async (name) => {
      const { answers, ...figures } = await runContender(name, directory, mode);
      if (answers !== expected[mode]) throw new Error(`${name} gives other answers than the sources say`);
      return figures;
    };
    return measureInterleaved(3 * rounds, Object.fromEntries(names.map((name) => [name, () => run(name)])));
  };
  const sandbox = join(workload.root, 'dist-catalog/lib/sandbox.mjs');
  const whole = await measureInterleaved(7 * rounds, {
    bare: () => timeNode('-e', '0'),
    resolve: () => timeNode(sandbox, 'resolve', '--identity', join(directory, 'identity.json')),
  });
  return {
    first: await compareContenders('first', CONTENDER_NAMES),
    warm: await compareContenders('warm', [...CONTENDER_NAMES, 'modelfit-uncached']),
    ...(await measureInterleaved(rounds, { opaEval: () => timeOpaEval(directory, expected.first) })),
    ...whole,
  };
}

/** Four in five are hits. Of the misses, half name an unknown model and half another provider. */
async function writeQueries({ admitted }, directory) {
  const picks = await fc.sample(fc.noBias(fc.nat(admitted.length - 1)), { seed: 7, numRuns: QUERY_COUNT });
  const queries = picks.map((pick, index) => {
    const {
      profile,
      identities: [hit],
    } = admitted[pick];
    const model = hit.inference.model.id;
    const miss = {
      0: createBenchIdentity(`${model}-next`),
      5: createBenchIdentity(model, { operatorProviderId: 'other' }),
    }[index % 10];
    return { identity: miss ?? hit, expected: miss ? undefined : profile.metadata.id };
  });
  const lines = queries.map(({ identity }) => JSON.stringify(identity));
  writeFileSync(join(directory, 'queries.jsonl'), lines.join('\n'));
  writeFileSync(join(directory, 'identity.json'), JSON.stringify(queries[1].identity));
  writeFileSync(join(directory, 'input.json'), JSON.stringify({ identity: queries[1].identity, now: new Date() }));
  return queries;
}

/** flagd gets one flag for each route, whose rule checks the runtime version, the endpoint and the receipt's expiry. */
async function writePeers({ admitted }, directory) {
  const flags = admitted.map(({ profile, receipt, identities: [identity] }) => {
    const conditions = [
      { '==': [{ var: 'runtimeVersion' }, identity.agentRuntime.runtimeVersion] },
      { '==': [{ var: 'endpoint' }, identity.inference.endpoint.url] },
      { '<': [{ var: '$flagd.timestamp' }, Date.parse(receipt.spec.validUntil) / 1000] },
    ];
    const targeting = { if: [{ and: conditions }, 'profile', 'none'] };
    return [
      getFlagKey(identity),
      { state: 'ENABLED', variants: { profile: profile.metadata.id, none: '' }, defaultVariant: 'none', targeting },
    ];
  });
  writeFileSync(join(directory, 'flags.json'), JSON.stringify({ flags: Object.fromEntries(flags) }));
  mkdirSync(join(directory, 'wasm'));
  await timeProcess('opa', ['build', '-t', 'wasm', '-e', 'catalog/decision', '-b', 'opa', '-o', 'wasm.tar.gz'], {
    cwd: directory,
  });
  await timeProcess('tar', ['-xzf', 'wasm.tar.gz', '-C', 'wasm'], { cwd: directory });
}

/** Times OPA's whole process for one decision on the bundle that it built. */
async function timeOpaEval(directory, expected) {
  const args = ['eval', '-b', 'opa.tar.gz', '-i', 'input.json', '-f', 'json', 'data.catalog.decision'];
  const run = await timeProcess('opa', args, { cwd: directory });
  const { profileId } = JSON.parse(run.stdout).result[0].expressions[0].value;
  if (profileId !== expected) throw new Error(`expected opa eval to answer ${expected}, got ${profileId}`);
  return run;
}

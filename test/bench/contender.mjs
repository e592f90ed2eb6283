// One contender in a process of its own. Usage: contender.mjs NAME DIRECTORY first|warm
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { getFlagKey } from './flag-key.mjs';

const [name, directory, mode] = process.argv.slice(2);
const read = (path) => readFileSync(`${directory}/${path}`);

async function openModelfit(options, resolverPath = 'ours/dist-catalog/lib/resolver.mjs') {
  const { openCatalog } = await import(`${directory}/${resolverPath}`);
  const catalog = openCatalog(`${directory}/ours/dist-catalog`, `${directory}/ours/.modelfit/trust.json`);
  return (identity) => catalog.resolve(identity, options).profileId;
}

/** Each gives a function from an identity to the profile's id, or to undefined. */
const CONTENDERS = {
  modelfit: () => openModelfit(),
  // Any option but `now` bypasses the cache of resolutions.
  'modelfit-uncached': () => openModelfit({ allowUnqualified: true }),
  'modelfit-0.1.0': () => openModelfit(undefined, 'previous-resolver.mjs'),
  async 'opa-wasm'() {
    const { loadPolicy } = await import('@open-policy-agent/opa-wasm');
    const policy = await loadPolicy(read('wasm/policy.wasm'), { initial: 4096 });
    policy.setData(new Uint8Array(read('wasm/data.json')).buffer);
    const now = new Date().toISOString();
    return (identity) => policy.evaluate({ identity, now })[0].result.profileId;
  },
  async 'flagd-core'() {
    const { FlagdCore } = await import('@openfeature/flagd-core');
    const core = new FlagdCore();
    core.setConfigurations(read('flags.json').toString());
    return (identity) => {
      const context = {
        runtimeVersion: identity.agentRuntime.runtimeVersion,
        endpoint: identity.inference.endpoint.url,
      };
      return core.resolveStringEvaluation(getFlagKey(identity), '', context).value || undefined;
    };
  },
};

if (mode === 'first') {
  const query = JSON.parse(read('identity.json'));
  const start = performance.now();
  const answers = (await CONTENDERS[name]())(query);
  console.log(JSON.stringify({ ms: performance.now() - start, answers }));
} else {
  const decide = await CONTENDERS[name]();
  const lines = read('queries.jsonl').toString().split('\n');
  const answers = hash('sha256', JSON.stringify(lines.map((line) => decide(JSON.parse(line)))));
  const samples = [];
  for (let round = 0; round < 5; round++) {
    let ms = 0;
    // No contender sees an object twice. Parsing is left out of the time.
    for (let offset = 0; offset < lines.length; offset += 100) {
      const batch = lines.slice(offset, offset + 100).map((line) => JSON.parse(line));
      const start = performance.now();
      for (const query of batch) decide(query);
      ms += performance.now() - start;
    }
    samples.push((1000 * ms) / lines.length);
  }
  console.log(JSON.stringify({ us: samples.sort((a, b) => a - b)[2], answers }));
}

import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { createEphemeralSigning } from '../../generator/bundle/keys.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { walkData } from '../../runtime/documents/validate.ts';
import { runModelfit } from '../support/cli.ts';

const [admitted] = runModelfit(['list', '--json', '--root', getInstalledPath()]).json();
const SAMPLES = {
  identity: admitted.identity,
  trust: createEphemeralSigning().trust,
  envelope: JSON.parse(readFileSync(getInstalledPath('dist-catalog/seal.json'), 'utf8')),
  'agent-profile-options': {
    choices: {
      agents: {
        defaults: { agentProfileId: 'a/b', settings: { style: 'off' } },
        list: [{ id: 'one', settings: { n: 1 } }],
      },
    },
    agent: 'one',
    capabilities: { supportsToolUse: true, supportedThinkingLevels: ['low'] },
  },
};

it.each(Object.entries(SAMPLES))(
  'the %s guard agrees with its validator on every one-place change',
  async (name, sample) => {
    const load = async (directory) =>
      (await import(getInstalledPath('runtime/contract/generated', directory, `${name}.js`))).default;
    const [guard, validator] = [await load('guards'), await load('validators')];
    const paths = [];
    walkData(sample, (_, path) =>
      paths.push([...path], ...(path.length > 0 ? [[...path.slice(0, -1), 'unknown']] : [])),
    );
    const verdicts = paths
      .filter((path) => path.length > 0)
      .flatMap((path) =>
        [undefined, null, 1, -1.5, true, '', 'a', 'a b', 'x'.repeat(3000), [], {}].map((value) => {
          const changed = structuredClone(sample);
          path.slice(0, -1).reduce((parent, key) => parent[key], changed)[path.at(-1)] = value;
          expect(guard(changed), `${path.join('.')} = ${value}`).toBe(validator(changed));
          return guard(changed);
        }),
      );
    expect(new Set(verdicts)).toEqual(new Set([true, false]));
  },
);

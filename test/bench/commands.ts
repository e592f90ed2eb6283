import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CatalogBuilder } from '../support/catalog-builder.ts';
import { timeCli } from './measure.ts';

/** Whole-process times of the other commands, in ms. The diff adds every profile, which is its most work. */
export async function timeCommands({ root, admitted }, directory) {
  const [home, identity] = [join(directory, 'home'), join(directory, 'identity.json')];
  mkdirSync(home);
  writeFileSync(identity, JSON.stringify(admitted.at(-1).identities.at(-1)));
  const { directory: empty } = await new CatalogBuilder(join(directory, 'empty')).build();
  const commands = {
    'build --check': ['build', '--check'],
    verify: ['verify'],
    list: ['list'],
    report: ['report'],
    diff: ['diff', empty, join(root, 'dist-catalog')],
    apply: ['apply', '--identity', identity, '--home', home],
    status: ['status', '--home', home],
  };
  const times = {};
  for (const [name, args] of Object.entries(commands)) times[name] = (await timeCli(...args, '--root', root)).ms;
  return times;
}

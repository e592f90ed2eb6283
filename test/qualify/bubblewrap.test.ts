import { mkdirSync, realpathSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { listInstallationPaths } from '../../generator/qualify/isolation/bubblewrap.ts';
import { createTempDirectory } from '../support/cli.ts';

it("mounts each link to a virtual environment's Python, but not the directory of the link", () => {
  const root = realpathSync(createTempDirectory({ 'venv/pyvenv.cfg': '', 'python/bin/python3.14': '' }));
  const links = {
    'venv/bin/python': 'python3.14',
    'venv/bin/python3.14': join(root, 'home/bin/python3.14'),
    'home/bin/python3.14': '../versions/3.14/bin/python3.14',
    'home/versions/3.14': join(root, 'python'),
  };
  for (const [link, target] of Object.entries(links)) {
    mkdirSync(dirname(join(root, link)), { recursive: true });
    symlinkSync(target, join(root, link));
  }
  const mountedPaths = listInstallationPaths({ executable: join(root, 'venv/bin/agent'), searchPath: '' });
  expect(mountedPaths.filter((path) => path.startsWith(root)).map((path) => path.slice(root.length + 1))).toEqual([
    'venv/bin/agent',
    'venv',
    'home/bin/python3.14',
    'home/versions/3.14/bin',
    'home/versions/3.14/lib',
    'python/bin',
    'python/lib',
  ]);
});

import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { installAgents, readManifests } from '../../generator/qualify/isolation/agent-installation.ts';
import {
  completeLockfile,
  findLockfileMismatch,
  getLockfilePath,
} from '../../generator/qualify/isolation/lockfiles.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';

const LOCKFILE = 'agents/demo/lockfiles/1.0.0.package-lock.json';
const MANIFEST = {
  metadata: { id: 'demo' },
  spec: { runtime: { registry: 'npm', name: 'demo', versions: ['1.0.0'], executable: 'demo' } },
};
const PACKAGES = {
  '': { dependencies: { demo: '1.0.0' } },
  'node_modules/demo': { version: '1.0.0', integrity: 'sha512-demo', resolved: 'https://registry.example/demo.tgz' },
};

/** Records its arguments, and leaves an executable and a lockfile in the directory after `--prefix`. */
const FAKE_NPM = `#!/bin/sh
mkdir -p "$3/node_modules/.bin" && cd "$3" && touch node_modules/.bin/demo && echo "$@" > arguments
[ -f package-lock.json ] || echo '${JSON.stringify({ packages: PACKAGES })}' > package-lock.json
`;

afterEach(() => vi.unstubAllEnvs());

function installDemo(files, options) {
  const root = createTempDirectory({ ...files, 'agents/demo/manifest.yaml': '' });
  writeFileSync(join(root, 'npm'), FAKE_NPM);
  chmodSync(join(root, 'npm'), 0o755);
  vi.stubEnv('PATH', [root, process.env.PATH].join(delimiter));
  installAgents({ root, manifests: [MANIFEST], progress() {}, ...options });
  return { root, readInstalledFile: (name) => readFileSync(join(root, '.cache/agents/demo-1.0.0', name), 'utf8') };
}

test("a version with a lockfile is installed from it, with the package's flags last", () => {
  const lockfile = JSON.stringify({ packages: PACKAGES });
  const flags = '# --not-a-flag\r\n--legacy-peer-deps\r\n';
  const { readInstalledFile } = installDemo({ [LOCKFILE]: lockfile, 'agents/demo/lockfiles/npm-flags.txt': flags });
  expect(readInstalledFile('arguments')).toMatch(/^install .* --ignore-scripts .*=error --legacy-peer-deps\n$/);
  expect(readInstalledFile('package-lock.json')).toBe(lockfile);
  expect(JSON.parse(readInstalledFile('package.json'))).toEqual(PACKAGES['']);
});

test('a version without a lockfile is installed, and gets one without a registry host on request', () => {
  const { root, readInstalledFile } = installDemo({});
  expect(readInstalledFile('arguments')).toMatch(/^install .* demo@1\.0\.0\n$/);
  expect(existsSync(join(root, LOCKFILE))).toBe(false);
  const lockfile = JSON.parse(readFileSync(join(installDemo({}, { lock: true }).root, LOCKFILE), 'utf8'));
  expect(lockfile.packages['node_modules/demo']).toEqual({ version: '1.0.0', integrity: 'sha512-demo' });
});

test('an installation that contradicts its lockfile is reported, and replaced on request', () => {
  const { root, readInstalledFile } = installDemo({}, { lock: true });
  const editedLockfile = JSON.stringify({ packages: { ...PACKAGES, 'node_modules/demo': { version: '1.0.1' } } });
  writeFileSync(join(root, LOCKFILE), editedLockfile);
  const progress = vi.fn();
  const isKept = (lock) => installAgents({ root, manifests: [MANIFEST], progress, lock })[0].alreadyInstalled;
  expect(isKept(false)).toBe(true);
  expect(progress.mock.lastCall[0]).toContain('node_modules/demo is 1.0.0, but 1.0.0.package-lock.json has 1.0.1');
  expect([isKept(true), isKept(true)]).toEqual([false, true]);
  expect(readInstalledFile('package-lock.json')).toBe(editedLockfile);
});

test("pip's constraints are compared by normalized name, and gain only the packages that they lack", () => {
  const manifest = { spec: { runtime: { registry: 'pypi' } } };
  const directory = createTempDirectory({
    'lib/python3.15/site-packages/acme_core-2.0.dist-info/METADATA': '',
    'bin/python': '#!/bin/sh\ncase "$*" in *--exclude=acme_core*) echo demo==1.0.0 ;; *) exit 1 ;; esac\n',
    'constraints.txt': '\uFEFF# 2.0 does not start.\r\nAcme-Core==1.9 # Pinned.',
  });
  chmodSync(join(directory, 'bin/python'), 0o755);
  const lockfile = join(directory, 'constraints.txt');
  expect(findLockfileMismatch(lockfile, manifest, directory)).toBe('acme_core is 2.0, but constraints.txt has 1.9');
  completeLockfile(lockfile, manifest, directory);
  expect(readFileSync(lockfile, 'utf8')).toBe('# 2.0 does not start.\nAcme-Core==1.9 # Pinned.\ndemo==1.0.0\n');
});

test.each([
  ['of another version', JSON.stringify({ packages: { '': { dependencies: { demo: '2.0.0' } } } }), 'got 2.0.0'],
  ['that is not JSON', '{', 'package-lock.json: '],
])('a lockfile %s is refused', (_name, text, message) => {
  expect(() => installDemo({ [LOCKFILE]: text })).toThrow(message);
});

test('each version of a shipped agent has a lockfile that names it and no host', () => {
  for (const manifest of readManifests(getInstalledPath(), [])) {
    for (const version of manifest.spec.runtime.versions) {
      const text = readFileSync(getLockfilePath(getInstalledPath(), manifest, version), 'utf8');
      expect(text).toContain(version);
      expect(text).not.toContain('://');
    }
  }
});

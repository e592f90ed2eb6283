import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readManifests } from '../../generator/qualify/isolation/agent-installation.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CatalogBuilder } from './catalog-builder.ts';
import { createTempDirectory } from './cli.ts';
import { createIdentity } from './documents.ts';

/** One row for each first-party package: two routes, and a hand-written config. */
export const RUNTIMES = [
  {
    packageId: 'openclaw',
    routes: [
      ['moonshotai/kimi-k2.6', 'nvidia-prod'],
      ['gemini-3.6-flash', 'gemini-api'],
    ],
    files: {
      '.openclaw/openclaw.json':
        '// mine\n{\n  agents: { defaults: { model: "old/model" } }, // the first one\n  tools: { toolSearch: false },\n}\n',
    },
  },
  {
    packageId: 'pi',
    routes: [
      ['z-ai/glm-5.1', 'nvidia-prod'],
      ['deepseek/deepseek-v4-pro', 'openrouter-api'],
    ],
    files: { '.pi/agent/settings.json': '{\r\n  "theme": "dark",\r\n  "defaultModel": "old"\r\n}\r\n' },
  },
  {
    packageId: 'langchain-deepagents-code',
    routes: [
      ['nvidia/nemotron-3-ultra-550b-a55b', 'nvidia-prod'],
      ['acme/plain', 'nvidia-prod'],
    ],
    files: { '.deepagents/config.toml': '# mine\n[update]\ncheck = false # offline\n' },
  },
  {
    packageId: 'hermes',
    routes: [
      ['acme/first', 'nvidia-prod'],
      ['acme/plain', 'nvidia-prod'],
    ],
    files: { '.hermes/config.yaml': '# mine\ndisplay:\n  compact: true # small screen\n' },
  },
  {
    packageId: 'deepseek-harness',
    routes: [
      ['example/chat', 'compatible-endpoint'],
      ['acme/plain', 'nvidia-prod'],
    ],
    files: { '.dsh/settings.yaml': '# mine\nagent-default-model:\n  model: deepseek-v4-pro # the larger one\n' },
  },
  {
    packageId: 'opencode',
    routes: [
      ['example/chat', 'compatible-endpoint'],
      ['acme/plain', 'nvidia-prod'],
    ],
    files: { '.config/opencode/opencode.json': '{\n  // mine\n  "model": "old/model",\n  "plugin": ["mine"],\n}\n' },
  },
].map(({ routes, ...row }) => {
  const [runtimeVersion] = readManifests(getInstalledPath(), [row.packageId])[0].spec.runtime.versions;
  const inSandbox = { providerKey: 'inference', routeProfileId: 'inference-local' };
  const identities = routes.map(([model, operatorProviderId]) =>
    createIdentity(model, { packageId: row.packageId, runtimeVersion, operatorProviderId, inSandbox }),
  );
  return { ...row, identities };
});

/** The first-party packages, with each row's routes admitted on synthetic receipts. */
export function createRuntimesCatalog() {
  const builder = new CatalogBuilder(createTempDirectory(), { demo: false });
  for (const { packageId, identities } of RUNTIMES) {
    const profiles = Object.values(builder.addShippedPackage(packageId));
    for (const identity of identities) {
      const profile = profiles.find(({ spec }) => spec.selection.modelIds?.includes(identity.inference.model.id));
      builder.admit(profile ?? null, { identities: [identity] });
    }
  }
  return builder;
}

/**
 * Lays out an installation of the package's agent at `version` as npm or pip would, with metadata and an empty
 * executable. Returns the environment that puts it on the PATH, and its node_modules or site-packages directory.
 */
export function installFakeAgent(packageId, version) {
  const { registry, name, executable } = readManifests(getInstalledPath(), [packageId])[0].spec.runtime;
  const prefix = createTempDirectory();
  const binDirectory = join(prefix, 'bin');
  const libraryDirectory = join(prefix, registry === 'npm' ? 'lib/node_modules' : 'lib/python3.14/site-packages');
  mkdirSync(binDirectory);
  if (registry === 'npm') {
    const packageDirectory = join(libraryDirectory, name);
    mkdirSync(packageDirectory, { recursive: true });
    writeFileSync(join(packageDirectory, 'package.json'), JSON.stringify({ name, version }));
    writeFileSync(join(packageDirectory, 'cli.js'), '', { mode: 0o755 });
    symlinkSync(join(packageDirectory, 'cli.js'), join(binDirectory, executable));
  } else {
    writeDistribution(libraryDirectory, name, version);
    writeFileSync(join(prefix, 'pyvenv.cfg'), 'version = 3.14.0\n');
    writeFileSync(join(binDirectory, executable), `#!${binDirectory}/python\n`, { mode: 0o755 });
  }
  return { environment: { PATH: binDirectory }, libraryDirectory };
}

/** Writes the metadata of the Python distribution `name` at `version` into `sitePackages`. */
export function writeDistribution(sitePackages, name, version) {
  const directory = join(sitePackages, `${name.replaceAll('-', '_')}-${version}.dist-info`);
  mkdirSync(directory, { recursive: true });
  writeFileSync(join(directory, 'METADATA'), `Metadata-Version: 2.4\nName: ${name}\nVersion: ${version}\n`);
}

import type { DomainArtifactGroup, DomainProfile } from '../../../../runtime/contract/generated/types.ts';
import type { CheckDefinition, Defect, Workspace } from './definition.ts';
import { getInterpreter } from './examples.ts';

export const PACKAGE_JSON = 'package.json';

export const INVALID_PACKAGE_JSON: Defect = {
  kind: 'invariant.package_json',
  message: `${PACKAGE_JSON} must hold one JSON object.`,
  paths: [PACKAGE_JSON],
};

/** Checks the declared artifacts. It runs first for every Domain Profile, without being listed in the manifest. */
export const artifactsPresent: CheckDefinition<DomainProfile['artifacts']> = {
  stage: 'scaffold',
  run: ({ required, groups }, { workspace }) =>
    checkFilesExist(required, workspace) ?? groups.map((group) => checkArtifactGroup(group, workspace)).find(Boolean),
};

export const scaffoldFilesPresent: CheckDefinition<{ files: string[] }> = {
  stage: 'scaffold',
  run: ({ files }, { workspace }) => checkFilesExist(files, workspace),
};

export const fileContains: CheckDefinition<{ path: string; text: string }> = {
  stage: 'invariant',
  run: ({ path, text }, { workspace }) =>
    workspace.readFile(path)?.includes(text)
      ? undefined
      : { kind: 'invariant.text_missing', message: `${path} must contain ${JSON.stringify(text)}.`, paths: [path] },
};

function checkFilesExist(files: readonly string[], workspace: Workspace): Defect | undefined {
  const paths = files.filter((path) => !workspace.hasFile(path));
  return paths.length === 0 ? undefined : { kind: 'scaffold.missing', message: `Missing: ${paths.join(', ')}.`, paths };
}

function checkArtifactGroup(
  { cardinality, paths, preferred }: DomainArtifactGroup,
  workspace: Workspace,
): Defect | undefined {
  const present = paths.filter((path) => workspace.hasFile(path));
  if (present.length === 0) {
    return { kind: 'scaffold.missing', message: `Missing: one of ${paths.join(', ')}.`, paths: [preferred] };
  }
  if (present.length === 1 || cardinality === 'either_of') return undefined;
  return { kind: 'scaffold.ambiguous', message: `Keep only one of ${present.join(', ')}.`, paths: present };
}

export const shebangPresent: CheckDefinition<{ entry: string }> = {
  stage: 'invariant',
  run({ entry }, { workspace }) {
    const source = workspace.readFile(entry);
    if (source === undefined) return checkFilesExist([entry], workspace);
    if (source.startsWith('#!')) return undefined;
    return {
      kind: 'invariant.shebang',
      message: `${entry} must start with a #! line.`,
      paths: [entry],
      repair: () => workspace.writeFile(entry, `#!/usr/bin/env ${getInterpreter(entry)}\n${source}`, 0o755),
    };
  },
};

/** npm installs a command only when `bin` names its file. */
export const nodePackageManifest: CheckDefinition<{ entry: string }> = {
  stage: 'invariant',
  run({ entry }, { workspace }) {
    const manifest = readPackageJson(workspace);
    if (manifest === undefined) return INVALID_PACKAGE_JSON;
    const commands = typeof manifest.bin === 'string' ? [manifest.bin] : Object.values(manifest.bin ?? {});
    if (commands.includes(entry) || commands.includes(`./${entry}`)) return undefined;
    const bin = typeof manifest.bin === 'object' ? { ...manifest.bin, cli: entry } : entry;
    const repaired = { name: 'cli', private: true, ...manifest, bin };
    return {
      kind: 'invariant.package_bin',
      message: `${PACKAGE_JSON} must name ${entry} under "bin".`,
      paths: [PACKAGE_JSON],
      repair: () => workspace.writeFile(PACKAGE_JSON, `${JSON.stringify(repaired, null, 2)}\n`),
    };
  },
};

/** Returns the package.json of `workspace`: `{}` if the file is absent, undefined if it is not a JSON object. */
export function readPackageJson(workspace: Workspace): Record<string, unknown> | undefined {
  const text = workspace.readFile(PACKAGE_JSON) ?? '{}';
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null && !Array.isArray(value) ? { ...value } : undefined;
  } catch {
    return undefined;
  }
}

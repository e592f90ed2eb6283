import type { CheckContext, CheckDefinition, CheckProcessRequest, Defect } from './definition.ts';
import { describeExit, PYTHON_DEPENDENCIES, runProgram } from './definition.ts';
import { INVALID_PACKAGE_JSON, PACKAGE_JSON, readPackageJson } from './files.ts';

const REQUIREMENTS = 'requirements.txt';
const SETUP_TIMEOUT_SECONDS = 300;
const NETWORK_ERROR_PATTERN =
  /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|ETIMEDOUT|NewConnectionError|ConnectTimeoutError/;

// The agent writes these lists and setup has a network, so URLs, paths and installer options are rejected.
const PYTHON_REQUIREMENT = /^([A-Za-z0-9][\w.-]*)(?<!\.whl|\.zip|\.gz)(?:\[[\w,.-]+\])? *(?:[<>=!~][<>=!~\w.*, ]+)?$/;
const NODE_REQUIREMENT = /^((?:@\w[\w.-]*\/)?\w[\w.-]*)@(?!\.)[\w.^~<>=*| -]*$/;
const NPM_REDIRECTS = ['.npmrc', 'overrides', 'workspaces', 'optionalDependencies', 'peerDependencies'];

interface Ecosystem {
  readonly file: string;
  /** Matches a supported requirement. Group 1 is the package name. */
  readonly pattern: RegExp;
  readonly isInstalled: (name: string) => boolean;
  readonly installer: Pick<CheckProcessRequest, 'program' | 'args'>;
}

export const pythonDependenciesReady: CheckDefinition<unknown> = {
  stage: 'dependency',
  run(_params, context) {
    const lines = (context.workspace.readFile(REQUIREMENTS) ?? '').split('\n');
    const requirements = lines.map((line) => line.replace(/#.*/s, '').trim()).filter(Boolean);
    const installed = context.workspace
      .listDirectory(PYTHON_DEPENDENCIES)
      .filter((name) => name.endsWith('.dist-info'));
    // Wheels only: building from source would run the package's code while the network is open.
    const options = ['--only-binary=:all:', '--no-input', '--upgrade', `--target=${PYTHON_DEPENDENCIES}`];
    return checkRequirements(requirements, context, {
      file: REQUIREMENTS,
      pattern: PYTHON_REQUIREMENT,
      isInstalled: (name) =>
        installed.some(
          (directory) => normalizeDistributionName(directory.split('-')[0] ?? '') === normalizeDistributionName(name),
        ),
      installer: { program: 'python3', args: ['-I', '-m', 'pip', 'install', ...options, ...requirements] },
    });
  },
};

export const nodeDependenciesReady: CheckDefinition<unknown> = {
  stage: 'dependency',
  run(_params, context) {
    const manifest = readPackageJson(context.workspace);
    if (manifest === undefined) return INVALID_PACKAGE_JSON;
    const requirements = [manifest.dependencies, manifest.devDependencies]
      .flatMap((listed) => Object.entries(listed ?? {}))
      .map(([name, range]) => `${name}@${range}`);
    const redirect = NPM_REDIRECTS.find((name) => name in manifest || context.workspace.hasFile(name));
    if (redirect !== undefined && requirements.length > 0) {
      const message = `Remove ${redirect}: only "dependencies" and "devDependencies" may say what to install.`;
      return { kind: 'dependency.unsupported', message, paths: [PACKAGE_JSON] };
    }
    return checkRequirements(requirements, context, {
      file: PACKAGE_JSON,
      pattern: NODE_REQUIREMENT,
      isInstalled: (name) => context.workspace.hasFile(`node_modules/${name}/${PACKAGE_JSON}`),
      installer: {
        program: 'npm',
        args: ['install', '--ignore-scripts', '--no-package-lock', '--no-audit', '--no-fund'],
      },
    });
  },
};

function checkRequirements(
  requirements: readonly string[],
  context: CheckContext,
  ecosystem: Ecosystem,
): Defect | undefined {
  const paths = [ecosystem.file];
  const unsupported = requirements.find((requirement) => !ecosystem.pattern.test(requirement));
  if (unsupported !== undefined) {
    const message = `${ecosystem.file} may list only registry packages and versions, not ${JSON.stringify(unsupported)}.`;
    return { kind: 'dependency.unsupported', message, paths };
  }
  const names = requirements.map((requirement) => requirement.replace(ecosystem.pattern, '$1'));
  const missing = names.filter((name) => !ecosystem.isInstalled(name));
  if (missing.length === 0) return undefined;
  const message = `Not installed: ${missing.join(', ')}.`;
  return { kind: 'dependency.missing', message, paths, setUp: () => installRequirements(context, ecosystem) };
}

async function installRequirements(
  context: CheckContext,
  { installer, file }: Ecosystem,
): Promise<Defect | 'installed' | 'offline'> {
  const exit = await runProgram(context, { ...installer, timeoutSeconds: SETUP_TIMEOUT_SECONDS, network: true });
  if (exit.exitCode === 0) return 'installed';
  if (NETWORK_ERROR_PATTERN.test(exit.stderr)) return 'offline';
  return { kind: 'dependency.install_failed', message: `Installing ${describeExit(exit)}`, paths: [file] };
}

function normalizeDistributionName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '_');
}

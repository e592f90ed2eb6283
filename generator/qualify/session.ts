import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { getArtifactPath, getModulePath } from '../../runtime/contract/bundle-paths.ts';
import type { DriverCommand, DriverSession, QualificationDriver } from '../../runtime/contract/driver.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type {
  AgentProfileOptionsV1,
  AuthorizationLimits,
  BundlePackageV1,
  InferenceIdentityV1,
  ModelSettings,
  RecordReference,
} from '../../runtime/contract/generated/types.ts';
import { MAX_AGENT_OUTPUT_BYTES } from '../../runtime/contract/limits.ts';
import { apply } from '../../runtime/lifecycle/operations.ts';
import type { TransitionResult } from '../../runtime/lifecycle/transition.ts';
import { issueAuthorization } from '../bundle/authorization.ts';
import type { TemporaryCatalog } from '../catalog/temporary-catalog.ts';
import type { ForwardProxy } from './forward-proxy.ts';
import { type AgentProgram, locateAgent } from './isolation/agent-installation.ts';
import { listInstallationPaths } from './isolation/bubblewrap.ts';
import {
  type Confinement,
  createProcessRunner,
  type IsolatedProcessRunner,
  type ProcessResult,
  type ProcessSpec,
} from './isolation/process-runner.ts';

/** The environment variable from which an agent under qualification reads its key. */
const API_KEY_VARIABLE = 'MODELFIT_API_KEY';

/** An installed agent, with the driver and the artifacts of its package and the limits that it runs under. */
export interface RunnableAgent {
  readonly program: AgentProgram;
  readonly driver: QualificationDriver;
  readonly artifacts: DriverSession['artifacts'];
  readonly confinement: Confinement;
  readonly turnSeconds: number;
}

interface AgentOptions extends Pick<RunnableAgent, 'confinement' | 'turnSeconds'> {
  readonly agentBin?: string;
}

/** A temporary home and workspace in which an agent runs. */
export interface Session extends DriverSession {
  /** The parent of `home` and `workspace`. */
  readonly directory: string;
  readonly processRunner: IsolatedProcessRunner;
  /** The base environment of every process in the session. It does not contain the key. */
  readonly env: Readonly<Record<string, string>>;
  /** Runs `command` in the workspace, with the key in its environment. `signal` terminates the process. */
  run(command: DriverCommand, signal?: AbortSignal): Promise<ProcessResult>;
}

interface SessionOptions {
  readonly identity: InferenceIdentityV1;
  readonly restricted: boolean;
  /** The key that the agent receives. */
  readonly apiKey: string;
  /** The only port that a confined agent can connect to. */
  readonly proxyPort: number;
  /** The proxy at `proxyPort`, unless the agent's config names that port itself. */
  readonly proxy?: ForwardProxy;
}

interface HomeConfiguration extends Pick<AgentProfileOptionsV1, 'choices' | 'capabilities'> {
  readonly home: string;
  readonly identity: InferenceIdentityV1;
  /** With null, only the route is applied. */
  readonly profile: RecordReference | null;
  /** The URL that the agent calls instead of the one in `identity`. */
  readonly baseUrl?: string;
  readonly modelSettings?: ModelSettings;
  readonly limits?: AuthorizationLimits;
}

/** Locates the agent of `version`, and loads its package's driver and artifacts from the temporary catalog. */
export async function loadAgent(
  temporaryCatalog: TemporaryCatalog,
  record: BundlePackageV1,
  version: string,
  { agentBin, confinement, turnSeconds }: AgentOptions,
): Promise<RunnableAgent> {
  const { root, catalog } = temporaryCatalog;
  const { manifest, artifacts } = record;
  const { id } = manifest.metadata;
  const driver = await loadDriver(temporaryCatalog, record);
  return {
    program: locateAgent(root, manifest, version, agentBin),
    driver,
    artifacts: Object.fromEntries(
      Object.keys(artifacts).map((name) => [name, join(catalog.directory, getArtifactPath(id, name))]),
    ),
    confinement,
    turnSeconds,
  };
}

/** Imports the package's qualification driver from the temporary bundle. Throws if its manifest names none. */
export async function loadDriver(
  { catalog }: TemporaryCatalog,
  { manifest }: BundlePackageV1,
): Promise<QualificationDriver> {
  const { id } = manifest.metadata;
  const { qualification } = manifest.spec;
  if (!qualification) throw new ModelfitError('not-qualifiable', `the manifest of ${id} names no qualification driver`);
  const driverUrl = pathToFileURL(join(catalog.directory, getModulePath(id, qualification.driver)));
  const { default: driver } = (await import(driverUrl.href)) as { default: QualificationDriver };
  return driver;
}

/**
 * Creates a session for `agent`: a home with the driver's files, and an empty workspace. Closing `temporaryCatalog`
 * removes them. The caller must close `processRunner`.
 */
export async function openSession(
  temporaryCatalog: TemporaryCatalog,
  agent: RunnableAgent,
  { identity, restricted, apiKey, proxyPort, proxy }: SessionOptions,
): Promise<Session> {
  const { program, artifacts } = agent;
  const directory = mkdtempSync(join(temporaryCatalog.directory, 's'));
  const home = join(directory, 'home');
  const workspace = join(directory, 'workspace');
  const tempDirectory = join(directory, 'tmp');
  const writable = [home, workspace, tempDirectory];
  for (const path of writable) mkdirSync(path);

  const driverSession: DriverSession = {
    home,
    workspace,
    executable: program.executable,
    runtimeVersion: identity.agentRuntime.runtimeVersion,
    artifacts,
    id: randomUUID(),
    providerKey: identity.inference.inSandbox.providerKey,
    modelId: identity.inference.model.id,
    restricted,
  };
  writeFiles(home, agent.driver.files(driverSession));

  const certificateFile = join(directory, 'authority.pem');
  const proxyEnvironment = proxy?.createEnvironment(certificateFile);
  const readable = [certificateFile, ...listInstallationPaths(program), ...Object.values(artifacts)];
  const processRunner = await createProcessRunner(agent.confinement, { directory, readable, writable, proxyPort });
  const env = {
    HOME: home,
    PATH: program.searchPath,
    TMPDIR: tempDirectory,
    LANG: 'C.UTF-8',
    // A confined session gets no shared cache, through which its model could put code into another session.
    ...(agent.confinement.kind !== 'bubblewrap' && { NODE_COMPILE_CACHE: join(temporaryCatalog.directory, 'cache') }),
  };

  function runCommand(command: DriverCommand, signal?: AbortSignal): Promise<ProcessResult> {
    const spec: ProcessSpec = {
      command: command.program ?? program.executable,
      args: command.args,
      cwd: workspace,
      env: { ...env, ...command.env, ...proxyEnvironment, [API_KEY_VARIABLE]: apiKey },
      timeoutMs: agent.turnSeconds * 1000,
      maxOutputBytes: MAX_AGENT_OUTPUT_BYTES,
      signal,
    };
    return processRunner.run(spec, 'proxy');
  }
  return { ...driverSession, directory, processRunner, env, run: runCommand };
}

/**
 * Applies the route and the profile of `configuration` to its home, with the same `apply` that a deployment runs,
 * under an authorization for exactly that identity and profile.
 */
export async function configureHome(
  { catalog, signing }: TemporaryCatalog,
  configuration: HomeConfiguration,
): Promise<TransitionResult> {
  const { home, profile, baseUrl, modelSettings, limits, choices, capabilities } = configuration;
  const { inference } = configuration.identity;
  const identity = {
    ...configuration.identity,
    inference: { ...inference, inSandbox: { ...inference.inSandbox, ...(baseUrl && { baseUrl }) } },
  };
  const authorization = issueAuthorization({ identity, profile, limits }, signing.key);
  // The agent inherits no variable of this process, so none may affect where its config is written.
  const agentOptions = { home, environment: {}, apiKeyEnv: API_KEY_VARIABLE };
  return apply({ ...agentOptions, catalog, identity, modelSettings, authorization, choices, capabilities });
}

/** Runs the driver's `prepare` command in `session`, if it has one. Call it after `configureHome`. */
export async function prepareSession({ driver }: RunnableAgent, session: Session): Promise<void> {
  const result = driver.prepare && (await session.run(driver.prepare(session)));
  if (result && result.exitCode !== 0) {
    throw new ModelfitError('agent-unprepared', `the driver's prepare command failed: ${getLastLines(result.stderr)}`);
  }
}

/** The version checks of this process. A failed one is removed, since the next attempt may follow a repair. */
const versionChecks = new Map<string, Promise<void>>();

/**
 * Throws `agent-version` unless `agent` reports the runtime version of `identity`, which a receipt binds. The agent is
 * started for that once, unless its executable changes.
 */
export function assertAgentVersion(
  temporaryCatalog: TemporaryCatalog,
  agent: RunnableAgent,
  identity: InferenceIdentityV1,
): Promise<void> {
  const { executable } = agent.program;
  const changeTime = statSync(executable, { throwIfNoEntry: false })?.ctimeMs;
  const key = [executable, changeTime, identity.agentRuntime.runtimeVersion, agent.confinement.kind].join('\n');
  return versionChecks.getOrInsertComputed(key, () =>
    checkAgentVersion(temporaryCatalog, agent, identity).catch((error: unknown) => {
      versionChecks.delete(key);
      throw error;
    }),
  );
}

async function checkAgentVersion(
  temporaryCatalog: TemporaryCatalog,
  agent: RunnableAgent,
  identity: InferenceIdentityV1,
): Promise<void> {
  // An agent that was installed without its install scripts may complete the installation on its first start, which
  // fails under bubblewrap's read-only mount. This command involves no model output, so it needs no confinement.
  if (agent.confinement.kind === 'bubblewrap') {
    await runVersionCommand(temporaryCatalog, { ...agent, confinement: { kind: 'none' } }, identity);
  }
  const output = await runVersionCommand(temporaryCatalog, agent, identity);
  const { packageId, runtimeVersion } = identity.agentRuntime;
  if (output.match(/\d[\w.+-]*\w|\d/g)?.includes(runtimeVersion)) return;
  throw new ModelfitError(
    'agent-version',
    `expected ${packageId} ${runtimeVersion}, but ${agent.program.executable} printed: ${getLastLines(output)}`,
  );
}

/** Runs the driver's `versionArgs` in a new session, and returns stdout and stderr together. */
async function runVersionCommand(
  temporaryCatalog: TemporaryCatalog,
  agent: RunnableAgent,
  identity: InferenceIdentityV1,
): Promise<string> {
  const session = await openSession(temporaryCatalog, agent, { identity, restricted: false, apiKey: '', proxyPort: 0 });
  const { env } = agent.driver.turn({ ...session, prompt: '', resume: false });
  const command = { args: agent.driver.versionArgs, env };
  const { exitCode, stdout, stderr } = await session.run(command).finally(session.processRunner.close);
  // A stack trace may contain the version in a path, so the output of a failed command is not searched.
  if (exitCode !== 0) {
    const commandLine = [agent.program.executable, ...command.args].join(' ');
    const location = agent.confinement.kind === 'bubblewrap' ? 'under bubblewrap' : 'in an empty home directory';
    const hint = 'Reinstall the agent or, if this is a wrapper script, pass the program that it starts as --agent-bin';
    throw new ModelfitError(
      'agent-failed',
      `\`${commandLine}\` fails ${location}: ${getLastLines(stderr || stdout)}\n${hint}`,
    );
  }
  return `${stdout}\n${stderr}`;
}

/** Writes `files`, a map from relative path to text, under `directory`, and creates their parent directories. */
export function writeFiles(directory: string, files: Readonly<Record<string, string>>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
}

/** Returns the end of a program's `output`, for an error message. */
export function getLastLines(output: string): string {
  return output.trim().split('\n').slice(-5).join('\n').slice(-600) || '(no output)';
}

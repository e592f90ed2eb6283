/**
 * The differential test: the real agent must send the same request before and after `identify` and `apply`, and a
 * switch of servers must not disclose either server's key to the other. `qualify --home` must send the request that
 * the deployed agent sends.
 *
 * Each start has its own network namespace with only loopback. Ports are therefore constants, and a host name such as
 * a built-in provider's resolves to the recorder, which presents a certificate generated for that start.
 */
import { execFile } from 'node:child_process';
import { globSync, mkdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { delimiter, dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual, promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { createServerCredentials } from '../../generator/qualify/certificates.ts';
import { createTrustVariables } from '../../generator/qualify/forward-proxy.ts';
import type { DriverCommand, DriverSession, QualificationDriver } from '../../runtime/contract/driver.ts';
import { CLI, createTempDirectory, readFilesRecursively, runModelfit } from './cli.ts';
import { selectExtendedCases } from './extended-cases.ts';
import type { RecordedRequest, RecorderOptions, Recording } from './request-recorder.ts';

export const SERVER_A = 'http://127.0.0.1:18001';
export const SERVER_B = 'http://127.0.0.1:18002';
export const KEY_A = 'test-key-of-server-a';
const KEY_B = 'test-key-of-server-b';

type TextByName = Readonly<Record<string, string>>;

/** A user's setup, and the request that the agent is expected to send from it. */
export interface DifferentialCase {
  readonly name: string;
  /** Contents by path, relative to the home. A record overlays the driver's files; a function's result replaces them. */
  readonly files: TextByName | ((session: DriverSession, driverFiles: TextByName) => TextByName);
  /** Link targets by link path, both relative to the home. They are created after `files`. */
  readonly symlinks?: TextByName;
  /** Variables that both the agent and modelfit inherit. */
  readonly environment?: TextByName | ((session: DriverSession) => TextByName);
  /** The expected prefix of the request's URL. Its origin is served, as are `SERVER_A` and `SERVER_B`. */
  readonly url: string;
  /** The expected key, in any header. Omit it if the setup has none. */
  readonly key?: string;
  /** Further origins to serve. */
  readonly otherOrigins?: readonly string[];
  /** Rewrites the arguments of the driver's turn. */
  readonly rewriteArgs?: (args: readonly string[]) => readonly string[];
}

/** A setup that is then switched to `SERVER_B` and `KEY_B`, keeping its model and API. */
export interface SwitchCase extends DifferentialCase {
  /** The provider key of the new route. The default is the one that `identify` reports. */
  readonly providerKey?: string;
  /** If set, `apply` must fail with this message and change no file. */
  readonly refusal?: string | RegExp;
}

/** A setup whose URL the agent recognizes, and which has user model settings. */
export interface FidelityCase extends DifferentialCase {
  /** Part of the request body that results from the URL and from the settings. */
  readonly expectedBody: object;
}

export interface DifferentialRow {
  /** For an agent that starts slowly: how many cases and switch cases run without EXTENDED_CASES. */
  readonly defaultCaseCount?: number;
  readonly packageId: string;
  readonly runtimeVersion: string;
  /** The agent's executable, relative to its directory in the agent cache. */
  readonly executable: string;
  readonly driver: QualificationDriver;
  readonly cases: readonly DifferentialCase[];
  readonly switchCases: readonly SwitchCase[];
  readonly fidelityCases?: readonly FidelityCase[];
  /** Masks what differs between any two starts in the request's JSON text, apart from UUIDs and times of day. */
  readonly normalize?: (requestJson: string) => string;
}

const ROOT = resolve(import.meta.dirname, '../..');
const AGENT_CACHE = join(ROOT, '.cache/agents');
const NEW_KEY_VARIABLE = 'SERVER_B_API_KEY';
const REQUEST_PATH_BY_API: TextByName = {
  'openai-completions': '/chat/completions',
  'openai-responses': '/responses',
  'anthropic-messages': '/messages',
};
const execFileAsync = promisify(execFile);

/** Defines one test for each of the row's cases, titled with its name. */
export function defineDifferentialTests(row: DifferentialRow): void {
  const selectCases = <Case>(cases: readonly Case[]): Case[] => {
    const count = row.defaultCaseCount ?? cases.length;
    return [...cases.slice(0, count), ...selectExtendedCases(...cases.slice(count))];
  };
  describe('identify and apply change no request', () => {
    for (const testCase of selectCases(row.cases)) test(testCase.name, () => checkRoundTrip(row, testCase));
  });
  describe.runIf(row.switchCases.length > 0)("after a switch, neither server receives the other's key", () => {
    for (const testCase of selectCases(row.switchCases)) test(testCase.name, () => checkSwitch(row, testCase));
  });
  for (const testCase of row.fidelityCases ?? []) {
    test(`qualification sends the request of the deployment: ${testCase.name}`, () => checkFidelity(row, testCase));
  }
}

async function checkFidelity(row: DifferentialRow, testCase: FidelityCase): Promise<void> {
  const setup = new AgentSetup(row, testCase);
  const qualified = await setup.recordQualification();
  const [prompt] = /Run the shell command .*? prints\./.exec(qualified.body) ?? [];
  const { modelRequest: deployed } = await setup.recordTurn(prompt);
  expectUrlPrefix(deployed.url, testCase.url);
  expect(JSON.parse(deployed.body)).toMatchObject(testCase.expectedBody);
  expect(normalizeRequest(row, { ...qualified, headers: {} })).toEqual(
    normalizeRequest(row, { ...deployed, headers: {} }),
  );
  if (testCase.key) expect(JSON.stringify(qualified.headers)).toContain(testCase.key);
}

async function checkRoundTrip(row: DifferentialRow, testCase: DifferentialCase): Promise<void> {
  const setup = new AgentSetup(row, testCase);
  const before = await setup.recordOriginalRequest();
  const identity = setup.identify();
  const { endpoint, model, api } = identity.inference;
  expectUrlPrefix(before.url, endpoint.url);
  expect(JSON.parse(before.body).model ?? /models\/([^:]+):/.exec(before.url)?.[1]).toBe(model.id);
  if (api in REQUEST_PATH_BY_API) expect(before.url).toContain(REQUEST_PATH_BY_API[api]);

  const { status, stderr, hasChangedFiles } = setup.apply(identity);
  expect(status, stderr).toBe(0);
  if (!hasChangedFiles) return;
  const after = await setup.recordTurn();
  expect(normalizeRequest(row, after.modelRequest)).toEqual(normalizeRequest(row, before));
}

async function checkSwitch(row: DifferentialRow, testCase: SwitchCase): Promise<void> {
  const setup = new AgentSetup(row, testCase, { [NEW_KEY_VARIABLE]: KEY_B });
  await setup.recordOriginalRequest();
  const identity = setup.identify();
  const { inference } = identity;
  inference.operatorProviderId = 'compatible-endpoint';
  inference.inSandbox = { providerKey: testCase.providerKey ?? inference.inSandbox.providerKey };
  inference.endpoint = { url: inference.api === 'anthropic-messages' ? SERVER_B : `${SERVER_B}/v1` };

  const result = setup.apply(identity, ['--api-key-env', NEW_KEY_VARIABLE]);
  if (testCase.refusal) {
    expect(result).toMatchObject({ status: 1, hasChangedFiles: false });
    expect(result.stderr).toMatch(testCase.refusal);
    return;
  }
  expect(result.status, result.stderr).toBe(0);
  const { requests, modelRequest } = await setup.recordTurn();
  expectUrlPrefix(modelRequest.url, SERVER_B);
  expect(JSON.stringify(modelRequest.headers)).toContain(KEY_B);
  for (const request of requests) {
    const foreignKey = request.url.startsWith(SERVER_B) ? (testCase.key ?? KEY_A) : KEY_B;
    expect(JSON.stringify(request)).not.toContain(foreignKey);
  }
}

function expectUrlPrefix(url: string, expectedPrefix: string): void {
  expect(url.slice(0, expectedPrefix?.length)).toBe(expectedPrefix);
}

function normalizeRequest({ normalize = (json) => json }: DifferentialRow, request: RecordedRequest): unknown {
  const { 'content-length': _contentLength, ...headers } = request.headers;
  const json = JSON.stringify({ url: request.url, headers, body: JSON.parse(request.body) })
    .replaceAll(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UUID')
    .replaceAll(/(?<![\d:])\d\d:\d\d(:\d\d(\.\d+)?)?(?!\d)/g, 'TIME');
  return JSON.parse(normalize(json));
}

/** A temporary home with one case's files, and the commands that run the agent and modelfit on it. */
class AgentSetup {
  readonly #directory = createTempDirectory();
  readonly #row: DifferentialRow;
  readonly #case: DifferentialCase;
  readonly #session: DriverSession;
  readonly #environment: TextByName;

  constructor(row: DifferentialRow, testCase: DifferentialCase, extraEnvironment: TextByName = {}) {
    const executable = join(AGENT_CACHE, `${row.packageId}-${row.runtimeVersion}`, row.executable);
    const { environment } = testCase;
    this.#row = row;
    this.#case = testCase;
    this.#session = {
      home: join(this.#directory, 'home'),
      workspace: join(this.#directory, 'workspace'),
      executable: realpathSync(executable),
      artifacts: listArtifacts(row.packageId),
      id: '00000000-0000-4000-8000-000000000001',
      providerKey: 'inference',
      modelId: 'unspecified',
      restricted: false,
    };
    this.#environment = {
      HOME: this.#session.home,
      PATH: [dirname(process.execPath), dirname(executable), process.env.PATH].join(delimiter),
      TMPDIR: join(this.#directory, 'tmp'),
      LANG: 'C.UTF-8',
      ...(typeof environment === 'function' ? environment(this.#session) : environment),
      ...extraEnvironment,
    };
    this.#resetFiles();
  }

  /** Runs a turn on the case's own files, checks its URL and key, and discards all that the agent wrote. */
  async recordOriginalRequest(): Promise<RecordedRequest> {
    const { modelRequest } = await this.recordTurn();
    expectUrlPrefix(modelRequest.url, this.#case.url);
    if (this.#case.key) expect(JSON.stringify(modelRequest.headers)).toContain(this.#case.key);
    this.#resetFiles();
    return modelRequest;
  }

  /** Runs the agent up to its first model request, and fails if it sends none. */
  async recordTurn(prompt = 'Say hello.'): Promise<Required<Recording>> {
    const { driver } = this.#row;
    const { workspace, executable } = this.#session;
    const preparation = driver.prepare?.(this.#session);
    if (preparation) {
      const env = { ...this.#environment, ...preparation.env };
      await execFileAsync(preparation.program ?? executable, preparation.args, { cwd: workspace, env });
    }
    const turn = driver.turn({ ...this.#session, prompt, resume: false });
    const { modelRequest, ...recording } = await this.#runRecorder({
      ...turn,
      args: this.#case.rewriteArgs?.(turn.args) ?? turn.args,
    });
    if (!modelRequest) throw new Error(`the agent sent no model request; its output was:\n${recording.output}`);
    return { ...recording, modelRequest };
  }

  /** Runs `qualify --home` up to its first model request, and returns that with the paths of the case's session. */
  async recordQualification(): Promise<RecordedRequest> {
    const { home, executable } = this.#session;
    const args = [
      ...[CLI, 'qualify', '--home', home, '--package', this.#row.packageId, '--root', ROOT],
      ...['--agent-bin', executable, '--already-sandboxed', '--jobs', '1'],
    ];
    const { modelRequest, output } = await this.#runRecorder({ program: process.execPath, args, env: {} });
    if (!modelRequest) throw new Error(`qualify sent no model request; its output was:\n${output}`);
    return { ...modelRequest, body: modelRequest.body.replaceAll(/\/tmp\/modelfit-\w{6}\/s\w{6}(?=\/)/g, '') };
  }

  /** Returns the identity that `modelfit identify` drafts. */
  identify() {
    const { packageId, runtimeVersion } = this.#row;
    const result = this.#runModelfit('identify', '--package', packageId, '--runtime-version', runtimeVersion, '--json');
    expect(result.stdout, result.stderr).toContain('"identity"');
    const { identity } = result.json();
    identity.inference.operatorProviderId ??= 'compatible-endpoint';
    return identity;
  }

  /** Runs `modelfit apply`. `hasChangedFiles` ignores modelfit's own state. */
  apply(identity: object, args: readonly string[] = []) {
    const identityFile = join(this.#directory, 'identity.json');
    writeFileSync(identityFile, JSON.stringify(identity));
    const readAgentFiles = () =>
      Object.fromEntries(
        Object.entries(readFilesRecursively(this.#directory)).filter(([path]) => !path.includes('.modelfit/')),
      );
    const filesBefore = readAgentFiles();
    const result = this.#runModelfit('apply', '--identity', identityFile, ...args);
    return { ...result, hasChangedFiles: !isDeepStrictEqual(readAgentFiles(), filesBefore) };
  }

  #runModelfit(...args: string[]) {
    const { home, workspace } = this.#session;
    return runModelfit([...args, '--root', ROOT, '--home', home], { cwd: workspace, env: this.#environment });
  }

  #resetFiles(): void {
    const { home } = this.#session;
    const { files, symlinks = {} } = this.#case;
    rmSync(this.#directory, { recursive: true });
    for (const name of ['home', 'workspace', 'tmp']) mkdirSync(join(this.#directory, name), { recursive: true });
    const driverFiles = this.#row.driver.files(this.#session);
    const allFiles = typeof files === 'function' ? files(this.#session, driverFiles) : { ...driverFiles, ...files };
    const createParent = (path: string): string => {
      mkdirSync(dirname(resolve(home, path)), { recursive: true });
      return resolve(home, path);
    };
    for (const [path, content] of Object.entries(allFiles)) writeFileSync(createParent(path), content);
    for (const [path, target] of Object.entries(symlinks)) symlinkSync(resolve(home, target), createParent(path));
  }

  async #runRecorder({ program = this.#session.executable, args, env }: DriverCommand): Promise<Recording> {
    const { url, otherOrigins = [] } = this.#case;
    const origins = [SERVER_A, SERVER_B, url, ...otherOrigins];
    const { hostsFile, authorityFile, ...tlsFiles } = await createNetworkFiles(origins);
    const environment = { ...env, ...createTrustVariables(authorityFile), ...this.#environment };
    const options: RecorderOptions = { ...tlsFiles, origins, program, args, environment };
    const readOnlyPaths = [ROOT, realpathSync(AGENT_CACHE), dirname(hostsFile)];
    const bubblewrapArgs = [
      ...['--unshare-user', '--unshare-net', '--unshare-pid', '--die-with-parent'],
      ...['--cap-add', 'CAP_NET_BIND_SERVICE', '--ro-bind', '/', '/', '--ro-bind', hostsFile, '/etc/hosts'],
      ...['--dev', '/dev', '--proc', '/proc', '--tmpfs', '/run', '--tmpfs', '/tmp'],
      ...readOnlyPaths.flatMap((path) => ['--ro-bind', path, path]),
      ...['--bind', this.#directory, this.#directory, '--chdir', this.#session.workspace],
      ...[process.execPath, join(import.meta.dirname, 'request-recorder.ts'), JSON.stringify(options)],
    ];
    return JSON.parse((await execFileAsync('bwrap', bubblewrapArgs, { maxBuffer: 1 << 26 })).stdout);
  }
}

/** Returns the directories of the package's built artifacts, by name. */
function listArtifacts(packageId: string): TextByName {
  const packageDirectory = join(ROOT, 'dist-catalog/lib/packages', packageId);
  const names = globSync('*', { cwd: join(packageDirectory, 'artifacts') });
  return Object.fromEntries(names.map((name) => [name, join(packageDirectory, 'artifacts', name)]));
}

/** Writes a hosts file that maps the host names of `origins` to loopback, and a certificate for them. */
async function createNetworkFiles(origins: readonly string[]) {
  const hostNames = ['localhost', ...origins.map((origin) => new URL(origin).hostname).filter((name) => !isIP(name))];
  const { cert, key, authorityCertificate } = await createServerCredentials(['127.0.0.1', ...hostNames]);
  const directory = createTempDirectory({
    hosts: `127.0.0.1 ${hostNames.join(' ')}\n`,
    authorityCertificate,
    cert,
    key,
  });
  return {
    hostsFile: join(directory, 'hosts'),
    authorityFile: join(directory, 'authorityCertificate'),
    certificateFile: join(directory, 'cert'),
    privateKeyFile: join(directory, 'key'),
  };
}

import { randomUUID } from 'node:crypto';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type {
  ServerConfiguration,
  ServerDefinitionV1,
  ServingIdentity,
} from '../../../runtime/contract/generated/types.ts';
import { type LoopbackServer, serveOnLoopback } from '../loopback.ts';
import type { ProgressListener } from '../progress.ts';
import { startReplay } from '../replay/server.ts';
import { addConfigurationVariables, substituteVariables, type Variables } from './definitions.ts';
import { locateServer } from './installation.ts';
import { probeServer } from './probe.ts';
import { type ServerProcess, startServerProcess } from './server-process.ts';

/** One configuration of a defined server, ready for requests. */
export interface RunningServer {
  /** The base URL of its API, on loopback. */
  readonly url: string;
  readonly apiKey: string;
  readonly server: ServingIdentity;
}

interface StartedProcess {
  readonly serverProcess: ServerProcess;
  readonly url: string;
  readonly variables: Variables;
}

/** Starts defined servers on demand, each once, and stops all of them when it is disposed. */
export class ServerPool implements AsyncDisposable {
  readonly #root: string;
  readonly #progress: ProgressListener;
  readonly #apiKey = `sk-${randomUUID()}`;
  readonly #resources = new AsyncDisposableStack();
  readonly #processes = new Map<string, Promise<StartedProcess>>();
  readonly #configurations = new Map<string, Promise<RunningServer>>();
  #backend?: Promise<LoopbackServer>;

  /** `root` is the catalog whose cache has the installations. */
  constructor(root: string, progress: ProgressListener) {
    this.#root = root;
    this.#progress = progress;
  }

  /** Returns `configuration` of `definition`, running. Throws `server-unavailable` if it cannot be started. */
  start(definition: ServerDefinitionV1, configuration: ServerConfiguration): Promise<RunningServer> {
    return this.#configurations.getOrInsertComputed(`${definition.metadata.id}/${configuration.id}`, () =>
      this.#startConfiguration(definition, configuration),
    );
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#resources.disposeAsync();
  }

  async #startConfiguration(
    definition: ServerDefinitionV1,
    configuration: ServerConfiguration,
  ): Promise<RunningServer> {
    const { metadata, spec } = definition;
    const { serverProcess, url, variables } = await this.#getProcess(definition, configuration);
    const setup = substituteVariables(definition, spec.setup, addConfigurationVariables(variables, configuration));
    if (setup) await serverProcess.runCommand(setup.command, setup.files);

    const server = await probeServer(definition, { url, modelId: configuration.model, apiKey: this.#apiKey });
    if (server?.version === spec.version) return { url, apiKey: this.#apiKey, server };
    throw new ModelfitError(
      'server-unavailable',
      `expected the probe of ${metadata.id}/${configuration.id} to read version ${spec.version}, got ${server?.version ?? 'no serving identity'}`,
    );
  }

  async #getProcess(definition: ServerDefinitionV1, configuration: ServerConfiguration): Promise<StartedProcess> {
    const servers = locateServer(this.#root, definition);
    this.#backend ??= startReplay({}, []).then((backend) => this.#resources.adopt(backend, backend.close));
    const common = { servers, apiKey: this.#apiKey, backendUrl: (await this.#backend).url };
    const getStart = (variables: Variables): ServerDefinitionV1['spec']['start'] =>
      substituteVariables(definition, definition.spec.start, addConfigurationVariables(variables, configuration));

    return this.#processes.getOrInsertComputed(JSON.stringify(getStart({ ...common, port: '' })), async () => {
      const task = definition.metadata.displayName;
      this.#progress('starting', { task });
      const { port, url } = await findFreePort();
      const variables = { ...common, port: String(port) };
      const serverProcess = this.#resources.use(await startServerProcess(getStart(variables), url));
      this.#progress(`started at ${url}`, { task, done: true });
      return { serverProcess, url, variables };
    });
  }
}

async function findFreePort(): Promise<Pick<LoopbackServer, 'port' | 'url'>> {
  const listener = await serveOnLoopback(() => {});
  await listener.close();
  return listener;
}

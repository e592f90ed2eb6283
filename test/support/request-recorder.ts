/**
 * A script that runs inside a network namespace: serves `origins` on loopback, starts the agent, and prints a
 * `Recording` as JSON at the first model request. Its only argument is a `RecorderOptions` as JSON.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { text } from 'node:stream/consumers';

export interface RecorderOptions {
  readonly origins: readonly string[];
  readonly certificateFile: string;
  readonly privateKeyFile: string;
  readonly program: string;
  readonly args: readonly string[];
  readonly environment: Readonly<Record<string, string>>;
}

export interface RecordedRequest {
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

export interface Recording {
  /** Every request in order of arrival, discovery requests included. */
  readonly requests: readonly RecordedRequest[];
  /** Absent if the agent exited or timed out without sending one. */
  readonly modelRequest?: RecordedRequest;
  /** The agent's stdout and stderr. */
  readonly output: string;
}

const MODEL_REQUEST_PATH = /(\/chat\/completions|\/responses|\/messages|\/api\/chat|generateContent)(\?|$)/i;
const TIMEOUT_MS = 400_000;

const options: RecorderOptions = JSON.parse(process.argv[2] ?? '');
const requests: RecordedRequest[] = [];
const { promise: completion, resolve: complete } = Promise.withResolvers<RecordedRequest | undefined>();
let output = '';

await startServers();
startAgent();
setTimeout(complete, TIMEOUT_MS);
const modelRequest = await completion;
// Exiting destroys the PID namespace, which kills the agent and all of its descendants.
process.stdout.write(JSON.stringify({ requests, modelRequest, output } satisfies Recording), () => process.exit());

async function startServers(): Promise<void> {
  const tls = { cert: readFileSync(options.certificateFile), key: readFileSync(options.privateKeyFile) };
  const urls = options.origins.map((origin) => new URL(origin));
  const protocolByPort = new Map(
    urls.map(({ port, protocol }) => [Number(port || (protocol === 'https:' ? 443 : 80)), protocol]),
  );
  for (const [port, protocol] of protocolByPort) {
    const server = protocol === 'https:' ? createTlsServer(tls) : createServer();
    server.on('request', (request, response) => recordRequest(protocol, request, response));
    await once(server.listen(port, '127.0.0.1'), 'listening');
  }
}

async function recordRequest(protocol: string, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { headers, method, url } = request;
  const recorded = { url: `${protocol}//${headers.host}${url}`, headers, body: await text(request) };
  requests.push(recorded);
  if (method === 'POST' && MODEL_REQUEST_PATH.test(recorded.url)) complete(recorded);
  else response.writeHead(404).end();
}

function startAgent(): void {
  const agent = spawn(options.program, options.args, { env: options.environment, stdio: ['ignore', 'pipe', 'pipe'] });
  for (const stream of [agent.stdout, agent.stderr]) {
    stream.on('data', (chunk) => {
      output += chunk;
    });
  }
  agent.on('close', () => complete(undefined));
}

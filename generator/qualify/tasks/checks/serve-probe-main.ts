// Entry point of the serve probe. It runs inside the check's confinement, and so shares a loopback interface with
// the server. It starts the server, sends the requests, and prints a ServeProbeResult as JSON.
// The last two arguments are the entry file and a ServeProbeRequest as JSON.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';

export interface ServeProbeRequest {
  readonly program: string;
  readonly paths: readonly string[];
  /** The limit for the server's start and all requests together. */
  readonly timeoutMs: number;
}

export interface ServeProbeResult {
  readonly isListening: boolean;
  /** The responses to the first paths of the request, in order. */
  readonly responses: readonly { readonly status: number; readonly body: string }[];
  /** Why there are fewer responses than paths. */
  readonly error?: string;
  /** The end of the server's stdout and stderr. */
  readonly serverOutput: string;
}

const HOST = '127.0.0.1';
const POLL_INTERVAL_MS = 25;
const CRASH_GRACE_MS = 500;
const MAX_TEXT_LENGTH = 8192;

async function findFreePort(): Promise<number> {
  await using listener = createServer().listen(0, HOST);
  await once(listener, 'listening');
  return (listener.address() as AddressInfo).port;
}

async function waitUntilListening(port: number): Promise<void> {
  for (;;) {
    const socket = connect(port, HOST);
    const isConnected = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    if (isConnected) return;
    await delay(POLL_INTERVAL_MS);
  }
}

/** Returns the status and the first `MAX_TEXT_LENGTH` characters of the body. It follows no redirect. */
async function sendRequest(port: number, path: string): Promise<ServeProbeResult['responses'][number]> {
  const request = get(`http://${HOST}:${port}${path}`, { agent: false });
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  let body = '';
  for await (const chunk of response.setEncoding('utf8')) {
    body += chunk;
    if (body.length > MAX_TEXT_LENGTH) break;
  }
  return { status: response.statusCode ?? 0, body: body.slice(0, MAX_TEXT_LENGTH) };
}

async function probeServer(entry: string, { program, paths, timeoutMs }: ServeProbeRequest): Promise<ServeProbeResult> {
  const port = await findFreePort();
  const env = { ...process.env, HOST, PORT: String(port) };
  const server = spawn(program, [entry], { env, stdio: ['ignore', 'pipe', 'pipe'] });
  await once(server, 'spawn');
  process.on('exit', () => server.kill('SIGKILL'));
  let serverOutput = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      serverOutput = (serverOutput + text).slice(-MAX_TEXT_LENGTH);
    });
  }

  let isListening = false;
  const responses: ServeProbeResult['responses'][number][] = [];
  async function sendRequests(): Promise<undefined> {
    await waitUntilListening(port);
    isListening = true;
    for (const path of paths) responses.push(await sendRequest(port, path));
  }
  const error = await Promise.race([
    // A server that crashes resets the connection first. The delay lets its exit code and output arrive.
    sendRequests().catch(({ message }: Error) => delay(CRASH_GRACE_MS, message)),
    once(server, 'close').then(([exitCode, signal]) => `the server exited with ${exitCode ?? signal}`),
    delay(timeoutMs, `timed out after ${timeoutMs} ms`),
  ]);
  return { isListening, responses, error, serverOutput };
}

const [entry = '', requestJson = ''] = process.argv.slice(-2);
const result = await probeServer(entry, JSON.parse(requestJson) as ServeProbeRequest);
process.stdout.write(JSON.stringify(result), () => process.exit());

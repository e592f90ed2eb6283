import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import {
  type AddressInfo,
  connect,
  createServer as createSocketServer,
  type ListenOptions,
  type NetConnectOpts,
  type Server,
} from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { MAX_CHAT_BODY_BYTES } from '../../runtime/contract/limits.ts';

export interface LoopbackServer {
  readonly port: number;
  /** The base URL of the API, ending in `/v1`. */
  readonly url: string;
  close(): Promise<void>;
}

type RequestHandler = (request: IncomingMessage, body: string, response: ServerResponse) => Promise<void> | void;

/** Answers a CONNECT request on `socket`. Returns the stream that carries the tunnel's requests, unless it refused. */
type TunnelHandler = (request: IncomingMessage, socket: Duplex) => Duplex | undefined;

/**
 * Starts an HTTP server on a free loopback port, which calls `handleRequest` with each complete request body, also for
 * the requests inside a tunnel that `openTunnel` accepts.
 */
export async function serveOnLoopback(
  handleRequest: RequestHandler,
  openTunnel?: TunnelHandler,
): Promise<LoopbackServer> {
  const server = createServer((request, response) => {
    readBody(request)
      .then((body) => handleRequest(request, body, response))
      .catch(() => response.destroy());
  });
  if (openTunnel) {
    server.on('connect', (request, socket) => {
      socket.on('error', () => socket.destroy());
      const tunnel = openTunnel(request, socket);
      if (tunnel) server.emit('connection', tunnel);
    });
  }
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  return {
    port,
    url: `http://127.0.0.1:${port}/v1`,
    async close(): Promise<void> {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

/** Returns the body of `message`, and calls `onText` with each chunk. Rejects above `MAX_CHAT_BODY_BYTES`. */
export async function readBody(message: IncomingMessage, onText?: (text: string) => void): Promise<string> {
  let body = '';
  for await (const text of message.setEncoding('utf8')) {
    body += text;
    if (body.length > MAX_CHAT_BODY_BYTES) throw new RangeError(`the body is larger than ${MAX_CHAT_BODY_BYTES} bytes`);
    onText?.(text);
  }
  return body;
}

/** Ends `response` with `status` and `body` as JSON. */
export function sendJson(response: ServerResponse, status: number, body: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Ends `response` with `status` and a JSON error object that contains `message`. */
export function sendError(response: ServerResponse, status: number, message: string): void {
  sendJson(response, status, { error: { message, type: status < 500 ? 'invalid_request_error' : 'server_error' } });
}

/** Starts a server that pipes each connection at `listenAddress` to `targetAddress`. Either may be a Unix socket. */
export async function startRelay(listenAddress: ListenOptions, targetAddress: NetConnectOpts): Promise<Server> {
  const server = createSocketServer((client) => {
    const target = connect(targetAddress);
    pipeline(client, target, client, () => target.destroy());
  });
  await once(server.listen(listenAddress), 'listening');
  return server;
}

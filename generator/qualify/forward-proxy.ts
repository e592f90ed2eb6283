// Lets an agent address the real URL of its route while it connects only to a loopback server.
import { writeFileSync } from 'node:fs';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Duplex } from 'node:stream';
import { TLSSocket } from 'node:tls';
import { isLoopback } from '../../runtime/contract/identity.ts';
import { type LoopbackServer, sendError, serveOnLoopback } from './loopback.ts';

/** The variables from which Node.js, OpenSSL, Python's `requests` and curl read trusted certificates. */
const TRUST_VARIABLES = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

export interface ForwardProxy extends LoopbackServer {
  /** Returns the variables that direct a process to this proxy. For HTTPS it writes the CA to `certificateFile`. */
  createEnvironment(certificateFile: string): Record<string, string>;
}

interface ForwardProxyHandlers {
  /** Handles a request for the route's origin. `url` is the URL that the client addressed. */
  onRequest(url: URL, message: IncomingMessage, body: string, response: ServerResponse): Promise<void>;
  /** Receives the description of each request or connection that was refused. */
  onRefusal(description: string): void;
}

/**
 * Starts an HTTP proxy that answers for the origin of `routeUrl` itself, and responds with HTTP 403 for any other. It
 * opens no connection. A request that is addressed to the proxy's own port counts as one for the route.
 */
export async function startForwardProxy(
  routeUrl: string,
  { onRequest, onRefusal }: ForwardProxyHandlers,
): Promise<ForwardProxy> {
  const route = new URL(routeUrl);
  const credentials =
    route.protocol === 'https:'
      ? await (await import('./certificates.ts')).createServerCredentials([route.hostname])
      : undefined;

  function handleRequest(message: IncomingMessage, body: string, response: ServerResponse): Promise<void> | void {
    const url = new URL(message.url ?? '', route);
    if (isSameOrigin(url, route)) return onRequest(url, message, body, response);
    onRefusal(`a request for ${url.origin}`);
    return sendError(response, 403, `the proxy serves only ${route.origin}`);
  }

  function openTunnel({ url: authority }: IncomingMessage, socket: Duplex): Duplex | undefined {
    const url = URL.parse(`${route.protocol}//${authority}`);
    if (!url || !isSameOrigin(url, route)) {
      onRefusal(`a connection to ${url?.host ?? 'an invalid address'}`);
      socket.end('HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n', () => socket.destroy());
      return undefined;
    }
    socket.write('HTTP/1.1 200 Connection Established\r\n\r\n');
    if (!credentials) return socket;
    const tlsSocket = new TLSSocket(socket, { isServer: true, cert: credentials.cert, key: credentials.key });
    const reportHandshake = (): void => onRefusal(`a connection to ${url.host} that ended in the TLS handshake`);
    return tlsSocket.once('close', reportHandshake).once('data', () => tlsSocket.off('close', reportHandshake));
  }

  const server = await serveOnLoopback(handleRequest, openTunnel);
  return {
    ...server,
    createEnvironment(certificateFile: string): Record<string, string> {
      if (credentials) writeFileSync(certificateFile, credentials.authorityCertificate);
      return {
        ...createProxyVariables(`http://127.0.0.1:${server.port}`, routeUrl),
        ...(credentials && createTrustVariables(certificateFile)),
      };
    },
  };
}

/** Returns the variables that make a process trust the certificate authority in `certificateFile`. */
export function createTrustVariables(certificateFile: string): Record<string, string> {
  return Object.fromEntries(TRUST_VARIABLES.map((name) => [name, certificateFile]));
}

function createProxyVariables(proxyUrl: string, routeUrl: string): Record<string, string> {
  // An agent's own local servers are exempt, unless that would exempt the route too.
  const exemptHosts = isLoopback(routeUrl) ? '' : 'localhost,127.0.0.1';
  return {
    HTTP_PROXY: proxyUrl,
    http_proxy: proxyUrl,
    HTTPS_PROXY: proxyUrl,
    https_proxy: proxyUrl,
    NO_PROXY: exemptHosts,
    no_proxy: exemptHosts,
    NODE_USE_ENV_PROXY: '1',
  };
}

/** All loopback names count as one host, because agents replace `localhost` with an address. */
function isSameOrigin(url: URL, route: URL): boolean {
  const isSameHost = url.hostname === route.hostname || (isLoopback(url.href) && isLoopback(route.href));
  return isSameHost && url.protocol === route.protocol && url.port === route.port;
}

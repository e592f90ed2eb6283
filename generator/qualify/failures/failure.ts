import { ModelfitError } from '../../../runtime/contract/errors.ts';

/** The summary of each failure that the request or the model caused, and that a profile may therefore fix. */
const VERDICT_KINDS = {
  rejected: 'the endpoint refused a request',
  'wrong-api': "the endpoint does not serve the route's API at this URL",
  stall: 'the response stalled',
  'malformed-stream': 'the response was malformed',
  'truncated-stream': 'the response ended before it was complete',
} as const;

/** The same, for an accepted request whose output is unusable. With scripted replies the output is not judged. */
const OUTPUT_KINDS = {
  'empty-output': 'the reply had no text and no tool call',
  'reasoning-only': 'the reply had output only in its reasoning',
  'tool-call-as-text': 'the reply had a tool call as text',
  'unparsable-output': "the endpoint could not parse the model's output",
  'limit-ignored': 'the reply exceeded the output limit of the request',
} as const;

/** The summary of each failure that says nothing about the agent or the profile, and therefore gives no verdict. */
const NO_VERDICT_KINDS = {
  unreachable: 'the endpoint cannot be reached',
  redirect: 'the endpoint redirects, and redirects are not followed',
  disconnected: 'the endpoint closed the connection before its response was complete',
  outage: 'the endpoint is unavailable',
  /** An HTTP 500 that blames no part of the request. It is a rejection if the minimal request succeeds. */
  'server-error': 'the endpoint had an internal error',
  'request-timeout': 'the endpoint timed out',
  'rate-limited': 'the endpoint is limiting the rate',
  'bad-key': 'the endpoint refused the key',
  forbidden: 'the endpoint denies this account access',
  'missing-credit': 'the account has no credit or quota left',
  'unknown-model': 'the endpoint does not serve the model',
} as const;

export type FailureKind = keyof typeof VERDICT_KINDS | keyof typeof OUTPUT_KINDS | keyof typeof NO_VERDICT_KINDS;

const SUMMARIES: Record<FailureKind, string> = { ...VERDICT_KINDS, ...OUTPUT_KINDS, ...NO_VERDICT_KINDS };
const RETRYABLE_KINDS: readonly FailureKind[] = [
  'disconnected',
  'outage',
  'server-error',
  'request-timeout',
  'rate-limited',
];

/** Why one request to an endpoint failed. */
export interface EndpointFailure {
  readonly kind: FailureKind;
  /** The HTTP status, if a response arrived. It is 200 for an error inside a stream. */
  readonly status?: number;
  /** The request fields that the server names, in the request's spelling. They contain no text of the server. */
  readonly fields: readonly string[];
  /**
   * The server's explanation, or empty: one truncated line without keys, prompt text or control characters. It is for
   * the terminal, and must not be written to a receipt.
   */
  readonly message: string;
}

/** Whether `failure` counts for or against a profile. */
export function givesVerdict({ kind }: EndpointFailure): boolean {
  return !(kind in NO_VERDICT_KINDS);
}

/** Whether the endpoint accepted the request, and the model's output is at fault. */
export function isOutputFailure({ kind }: EndpointFailure): boolean {
  return kind in OUTPUT_KINDS;
}

/** Whether the same request may succeed after a delay. */
export function isRetryable({ kind }: EndpointFailure): boolean {
  return RETRYABLE_KINDS.includes(kind);
}

/** Returns the cause of `failure` for a receipt. It contains no text of the server or the prompt. */
export function describeFailure({ kind, status, fields }: EndpointFailure): string {
  const details = [...(status === undefined ? [] : [`HTTP ${status}`]), ...fields];
  return details.length > 0 ? `${SUMMARIES[kind]} (${details.join(', ')})` : SUMMARIES[kind];
}

/** Returns the cause of `failure` for a terminal, with the server's message. */
export function explainFailure(failure: EndpointFailure): string {
  return [describeFailure(failure), failure.message].filter(Boolean).join(': ');
}

/** Returns the error that ends a command whose requests to `url` fail with `failure`, which gives no verdict. */
export function createEndpointError(failure: EndpointFailure, url: string): ModelfitError {
  const message = `${url}: ${explainFailure(failure)}`;
  switch (failure.kind) {
    case 'bad-key':
      return new ModelfitError('endpoint-unauthorized', `${message}\nCheck the key that this route uses.`);
    case 'forbidden':
    case 'missing-credit':
      return new ModelfitError('endpoint-unauthorized', message);
    case 'rate-limited':
      return new ModelfitError('endpoint-rate-limited', message);
    default:
      return new ModelfitError('endpoint-unreachable', message);
  }
}

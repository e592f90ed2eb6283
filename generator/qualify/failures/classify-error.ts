import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { readErrorDetails } from './error-body.ts';
import type { EndpointFailure, FailureKind } from './failure.ts';
import { findNamedFields } from './fields.ts';
import { formatMessage, redactMessage } from './redact.ts';

/** Servers report these causes under many statuses, so the error's codes and message take precedence. */
const KIND_PATTERNS: readonly (readonly [FailureKind, RegExp])[] = [
  // This is first because the rest of such a message is model output.
  ['unparsable-output', /failed to parse input at pos|error parsing tool call/i],
  [
    'missing-credit',
    /insufficient.(quota|credit|balance|funds)|(credit|account) balance|(more|out of) credits|budget.(has been )?exceeded|billing.(error|hard.limit|not.active)/i,
  ],
  [
    'bad-key',
    /\b(invalid|incorrect|missing|expired|wrong|no).(x-)?api.?key|api.?key.(is )?(not valid|invalid|expired|missing)|authentication.?(error|fail)|unauthenticated/i,
  ],
  ['rate-limited', /rate.?limit|too many requests|resource.exhausted/i],
  [
    'unknown-model',
    /model.not.found|\bmodel:? \S{1,200} (was |is )?(not found|does not exist)|\bmodels\/\S{1,200} is not found|\b(unknown|invalid|no such).model\b(?! param)|not a valid model/i,
  ],
  ['wrong-api', /not a chat model|only supported (in|by|on) (the )?\/?(v1\/|responses)/i],
  ['outage', /overloaded|(service|temporarily).unavailable|(loading model|model is (currently )?loading)/i],
];

const KINDS_BY_STATUS: Readonly<Record<number, FailureKind>> = {
  401: 'bad-key',
  402: 'missing-credit',
  403: 'forbidden',
  405: 'wrong-api',
  407: 'unreachable',
  408: 'request-timeout',
  409: 'outage',
  429: 'rate-limited',
  501: 'wrong-api',
  504: 'request-timeout',
};

/** Local servers answer HTTP 500 when validation or the chat template refuses a request. */
const REJECTION_PATTERN =
  /validation.?error|invalid.?request|bad.?request|template|jinja|grammar|schema|roles? must|not support|unsupported|context.(length|size|window)/i;

/**
 * Returns the failure that the error `body` reports in response to `request`. `status` is 200 for an error inside a
 * stream. `apiKey` is removed from the message.
 */
export function classifyError(status: number, body: unknown, request: RequestBody, apiKey?: string): EndpointFailure {
  const { messages, labels, parameters, statuses } = readErrorDetails(body);
  const distinctMessages = new Set(messages.map((text) => text.trim()).filter(Boolean));
  const message = redactMessage([...distinctMessages].join('; '), request, apiKey);
  const fields = findNamedFields(request, parameters, message);
  const effectiveStatus = status >= 300 && status < 500 ? status : (statuses.at(-1) ?? Math.max(status, 500));
  const kind = getErrorKind(effectiveStatus, [...labels, message].join('\n'), fields, request);
  return { kind, status, fields: kind === 'rejected' ? fields : [], message: formatMessage(message) };
}

function getErrorKind(status: number, text: string, fields: readonly string[], { model }: RequestBody): FailureKind {
  if (status < 400) return 'redirect';
  const kind = KIND_PATTERNS.find(([, pattern]) => pattern.test(text))?.[0] ?? KINDS_BY_STATUS[status];
  if (kind) return kind;
  if (status > 500) return 'outage';
  const blamedFields = fields.filter((field) => field !== 'model');
  if (status === 500) {
    // An unquoted `stream` or `store` may be an ordinary word in the report of an internal error.
    const blamesRequest = blamedFields.some((field) => /[_.]/.test(field) || text.includes(`'${field}'`));
    return blamesRequest || REJECTION_PATTERN.test(text) ? 'rejected' : 'server-error';
  }
  if (status !== 404 || blamedFields.length > 0 || /\bparameters?\b|\btool use\b/i.test(text)) return 'rejected';
  const namesModel = text.split(/[\s"'`]+/).some((word) => word.replace(/[.,]$/, '') === model);
  return namesModel || /\bmodel\b|deployment/i.test(text) ? 'unknown-model' : 'wrong-api';
}

import type {
  InputFragment,
  Remedy,
  RemedyContext,
  RemedyTable,
  RequestBody,
} from '../../runtime/contract/remedies.ts';
import type { EndpointFailure } from '../qualify/failures/failure.ts';
import { getOutputLimit } from '../qualify/protocols/registry.ts';
import type { WireProtocol } from '../qualify/protocols/wire-protocol.ts';
import { findOutputLimit, lowerOutputLimit } from './limits.ts';
import { applyRemedies } from './remedies.ts';
import { type SearchResult, searchRemedies } from './request-search.ts';

const COMMON_OUTPUT_LIMITS = [16_384, 8192, 4096, 2048];

/** An endpoint to which recorded requests can be sent again. */
export interface Endpoint {
  readonly protocol: WireProtocol;
  /**
   * Sends `request` and returns its failure, if any. With `stopAtFirstOutput` it only finds out whether the request is
   * accepted. Throws for a failure that gives no verdict, and when the request budget is spent.
   */
  sendRequest(request: RequestBody, stopAtFirstOutput: boolean): Promise<EndpointFailure | undefined>;
  /** Returns the model's context window, if the endpoint reports it. */
  getContextWindow(): Promise<number | undefined>;
}

/** A request of the agent that failed, and what may be changed about it. */
export interface FailedRequest {
  readonly context: RemedyContext;
  readonly failure: EndpointFailure;
  readonly table: RemedyTable;
  readonly knownInputs: readonly InputFragment[];
  /** Whether `remedy` may be used. */
  isAllowed(remedy: Remedy): boolean;
}

/** Finds remedies for one failed request by sending changed copies of it. No agent is started. */
export async function findRequestRemedies(
  endpoint: Endpoint,
  failed: FailedRequest,
): Promise<SearchResult<EndpointFailure>> {
  const { context, failure, table, knownInputs, isAllowed } = failed;
  const { protocol } = endpoint;
  const sendRequest = (request: RequestBody): Promise<EndpointFailure | undefined> =>
    sendForFailure(endpoint, request, failure);

  // Whether a request is accepted can be learned from a few tokens. Any other failure needs the whole reply.
  const request = isRejection(failure) ? lowerOutputLimit(protocol, context.request) : context.request;
  const isLowered = getOutputLimit(protocol, request) !== getOutputLimit(protocol, context.request);
  const requestFailure = isLowered ? await sendRequest(request) : failure;
  if (!requestFailure) return findLimitRemedy(endpoint, failed);

  return searchRemedies({
    request,
    failure: requestFailure,
    minimalRequest: { ...protocol.createMinimalRequest(request), ...(request.stream === true && { stream: true }) },
    remedies: [
      ...table.listRemedies(context),
      ...(isRejection(failure) ? [] : listLimitRemedies(protocol, failed)),
    ].filter(isAllowed),
    knownInputs,
    sendRequest,
  });
}

/** A search that needs whole replies keeps the agent's output limit, so it may run into a fault of that limit too. */
function listLimitRemedies(protocol: WireProtocol, { context, table }: FailedRequest): Remedy[] {
  const currentLimit = getOutputLimit(protocol, context.request) ?? 0;
  return COMMON_OUTPUT_LIMITS.filter((limit) => limit < currentLimit).flatMap(
    (limit) => table.limitOutput?.(limit, context) ?? [],
  );
}

/** Whether `request` still fails in the way that `failure` describes. */
export async function isStillFailing(
  endpoint: Endpoint,
  request: RequestBody,
  failure: EndpointFailure,
): Promise<boolean> {
  return (await sendForFailure(endpoint, request, failure)) !== undefined;
}

/** A search for a rejection ignores other failures. The agent's next run finds those. */
async function sendForFailure(
  endpoint: Endpoint,
  request: RequestBody,
  target: EndpointFailure,
): Promise<EndpointFailure | undefined> {
  const failure = await endpoint.sendRequest(request, isRejection(target));
  return failure && (isRejection(failure) || !isRejection(target)) ? failure : undefined;
}

/** The request is accepted with a low output limit, so its limit exceeds the server's maximum or the context window. */
async function findLimitRemedy(
  endpoint: Endpoint,
  { context, failure, table, isAllowed }: FailedRequest,
): Promise<SearchResult<EndpointFailure>> {
  const triedRemedies: Remedy[] = [];
  const isEffective = async (remedy: Remedy | undefined): Promise<boolean> => {
    if (!remedy?.transformRequest || !isAllowed(remedy)) return false;
    triedRemedies.push(remedy);
    return !(await isStillFailing(endpoint, applyRemedies(context.request, [remedy]), failure));
  };
  const contextWindow = await endpoint.getContextWindow();
  const contextRemedy = contextWindow === undefined ? undefined : table.limitContext?.(contextWindow, context);
  if (contextRemedy && (await isEffective(contextRemedy))) return { remedies: [contextRemedy] };

  // A quarter of the window leaves room for the conversation to grow.
  const currentLimit = getOutputLimit(endpoint.protocol, context.request) as number;
  const maximum = Math.min(currentLimit - 1, (contextWindow ?? Number.POSITIVE_INFINITY) / 4);
  const limit = await findOutputLimit(maximum, failure.message, (tokenCount) =>
    isEffective(table.limitOutput?.(tokenCount, context)),
  );
  const outputRemedy = limit === undefined ? undefined : table.limitOutput?.(limit, context);
  return outputRemedy ? { remedies: [outputRemedy] } : { smallestRequest: context.request, failure, triedRemedies };
}

function isRejection({ kind }: EndpointFailure): boolean {
  return kind === 'rejected' || kind === 'server-error';
}

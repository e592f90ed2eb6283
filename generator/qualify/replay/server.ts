import type { ReplayRule, ReplayScript } from '../../../runtime/contract/generated/types.ts';
import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { type LoopbackServer, sendError, sendJson, serveOnLoopback } from '../loopback.ts';
import { listSentKeys, matchProtocol, parseRequest } from '../protocols/registry.ts';
import { ConversationStore, type Transcript } from '../protocols/transcript.ts';
import { getNextReply, type ScriptedConversation, sendReply } from '../scripted-model.ts';
import { sendFault } from './faults.ts';
import { describeRule, type RuleInput, violatesRule } from './rules.ts';

interface ReplayedRequest {
  readonly body: RequestBody;
  /** Includes the stored messages that `body` refers to. */
  readonly transcript: Transcript;
  /** The description of the first requirement that the request violated. */
  readonly violatedRule: string | undefined;
}

export interface ReplayEndpoint extends LoopbackServer {
  /** Every inference request received so far, in order. */
  readonly requests: readonly ReplayedRequest[];
}

interface ReplayOptions {
  /** When set, an inference request without this key receives HTTP 401. */
  readonly apiKey?: string;
}

/**
 * Starts a loopback endpoint that imitates the provider that `script` describes, and replies from `conversations`.
 * It reads `conversations` on each request, so the caller may change the array between turns, or pass a function.
 */
export async function startReplay(
  script: ReplayScript,
  conversations: readonly ScriptedConversation[] | ((transcript: Transcript) => readonly ScriptedConversation[]),
  { apiKey }: ReplayOptions = {},
): Promise<ReplayEndpoint> {
  const requests: ReplayedRequest[] = [];
  const store = new ConversationStore();
  const findViolatedRule = createRuleFinder(script.rules ?? []);

  const server = await serveOnLoopback((message, text, response) => {
    if (script.models && message.method === 'GET' && /\/models(\?|$)/.test(message.url ?? '')) {
      return sendJson(response, 200, { object: 'list', data: script.models });
    }
    const protocol = matchProtocol(message);
    if (!protocol || protocol.api !== (script.api ?? protocol.api)) return sendError(response, 404, 'Not Found');
    const reject = (status: number, reason: string): void =>
      sendJson(response, status, protocol.createErrorBody(status, reason));
    if (apiKey && !listSentKeys(message.headers).includes(apiKey)) return reject(401, 'invalid API key');
    const parsed = parseRequest(protocol, text);
    if (!parsed) return reject(400, `expected a JSON request body of the ${protocol.api} API`);

    const { request } = parsed;
    const transcript = store.expand(parsed.transcript);
    const rule = findViolatedRule({ protocol, request, transcript });
    requests.push({ body: request, transcript, violatedRule: rule?.must && describeRule(rule) });
    if (transcript.previousReplyId && !rule) return reject(400, 'previous_response_id names no stored response');
    const candidates = typeof conversations === 'function' ? conversations(transcript) : conversations;
    const reply = { ...getNextReply(protocol, candidates, transcript), reasoning: script.reasoning ?? '' };
    if (request.store !== false) store.add(transcript, reply);
    if (rule) return sendFault(response, { rule, protocol, request, reply, style: script });
    return sendReply(response, protocol, request, reply, script);
  });
  return { ...server, requests };
}

/** Returns a function that finds the first of `rules` that a request violates, and skips a rule after its `times`. */
function createRuleFinder(rules: readonly ReplayRule[]): (input: RuleInput) => ReplayRule | undefined {
  const remainingCounts = new Map(rules.map((rule) => [rule, rule.times ?? Number.POSITIVE_INFINITY]));
  return (input) => {
    const [rule, count = 0] =
      remainingCounts.entries().find(([each, remaining]) => remaining > 0 && violatesRule(each, input)) ?? [];
    if (rule) remainingCounts.set(rule, count - 1);
    return rule;
  };
}

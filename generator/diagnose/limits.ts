import type { RequestBody } from '../../runtime/contract/remedies.ts';
import { getDataAt, isMapping } from '../../runtime/util/data.ts';
import type { WireProtocol } from '../qualify/protocols/wire-protocol.ts';
import { bisect } from './request-search.ts';

/** The lowest output limit that every API accepts. */
const MIN_OUTPUT_TOKENS = 16;
/** An agent cannot work under a lower output limit. */
const MIN_USEFUL_OUTPUT_TOKENS = 256;

/** Where servers report the context window in an item of `GET /models`. */
const CONTEXT_WINDOW_PATHS = [
  ['max_model_len'],
  ['context_length'],
  ['context_window'],
  ['max_input_tokens'],
  ['meta', 'n_ctx'],
];

/** Returns `request` with its output limit, if it has one, lowered as far as the request stays valid. */
export function lowerOutputLimit(protocol: WireProtocol, request: RequestBody): RequestBody {
  // The limit must exceed a thinking budget.
  const limit = Number(getDataAt(request, ['thinking', 'budget_tokens']) ?? 0) + MIN_OUTPUT_TOKENS;
  const fields = protocol.outputLimitFields.filter((field) => Number(request[field]) > limit);
  return { ...request, ...Object.fromEntries(fields.map((field) => [field, limit])) };
}

/** Returns the context window that `modelList`, the body of `GET /models`, reports for `modelId`. */
export function readContextWindow(modelList: unknown, modelId: string): number | undefined {
  const items = getDataAt(modelList, ['data']);
  const model: unknown = Array.isArray(items)
    ? items.find((item) => isMapping(item) && item.id === modelId)
    : undefined;
  return CONTEXT_WINDOW_PATHS.map((path) => getDataAt(model, path)).find(
    (value): value is number => Number.isSafeInteger(value) && Number(value) > 0,
  );
}

/**
 * Returns the highest output limit up to `maximum` that the endpoint accepts, or undefined. It bisects over the powers
 * of two and the numbers in `errorMessage`.
 */
export async function findOutputLimit(
  maximum: number,
  errorMessage: string,
  isAccepted: (tokenCount: number) => Promise<boolean>,
): Promise<number | undefined> {
  const powersOfTwo = Array.from({ length: 24 }, (_, exponent) => 2 ** exponent);
  const candidates = [...new Set([...powersOfTwo, ...(errorMessage.match(/\d+/g) ?? []).map(Number)])]
    .filter((tokenCount) => tokenCount >= MIN_USEFUL_OUTPUT_TOKENS && tokenCount <= maximum)
    .sort((a, b) => b - a);
  const count = await bisect(candidates.length + 1, (position) => isAccepted(candidates[position - 1] as number));
  return candidates[count - 1];
}

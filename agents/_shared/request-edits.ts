import type { InputFragment, Remedy, RemedyLoss, RequestBody } from 'modelfit/package';
import { listObjects } from './request-transforms.ts';

export type Fields = Record<string, unknown>;

/** Modifies `body`, a copy of a request, or returns a replacement for it. */
export type RequestEditor = ((body: Fields) => RequestBody) | ((body: Fields) => void);

const REPLAY_FIELDS = ['reasoning_content', 'reasoning', 'reasoning_text'];
const OUTPUT_LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];

/** Returns the remedy `input`, whose effect on a request is `editRequest`. Without one, only a run can try the remedy. */
export function createRemedy(loss: RemedyLoss, input: InputFragment, editRequest?: RequestEditor): Remedy {
  if (!editRequest) return { input, loss };
  const transformRequest = (request: RequestBody): RequestBody => {
    const body: Fields = structuredClone(request);
    return editRequest(body) ?? body;
  };
  return { input, loss, transformRequest };
}

/** Returns the messages or Responses items of `body`: those with `role`, or all of them. */
export function listMessages(body: RequestBody, role?: string): Fields[] {
  return listObjects(body.messages ?? body.input).filter((message) => role === undefined || message.role === role);
}

/** Changes the role `from` to `to` in each message of `body`. */
export function renameRole(body: Fields, from: string, to: string): void {
  for (const message of listMessages(body, from)) message.role = to;
}

/** Moves the reasoning of each assistant message of `body` into its content, as the pi-ai library does. */
export function moveThinkingToText(body: Fields): void {
  for (const message of listMessages(body, 'assistant')) {
    const field = REPLAY_FIELDS.find((name) => message[name]);
    if (!field) continue;
    message.content = [message[field], message.content].filter(Boolean).map((text) => ({ type: 'text', text }));
    delete message[field];
  }
}

/** Lowers the output limit of `body` to `tokenCount`. */
export function lowerOutputLimit(body: Fields, tokenCount: number): void {
  for (const field of OUTPUT_LIMIT_FIELDS) if (field in body) body[field] = Math.min(Number(body[field]), tokenCount);
}

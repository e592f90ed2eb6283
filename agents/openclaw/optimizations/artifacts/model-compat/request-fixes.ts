/** The fixes that change a request body before it is sent. */
import { transformRequest } from '../../../../_shared/request-transforms.ts';
import type { Conversation, Fields, ModelRef, StreamFn } from './host.ts';
import type { CompatSettings } from './settings.ts';

/** The signature that Gemini accepts for a call that it did not sign, such as one made before a model switch. */
const PLACEHOLDER_SIGNATURE = 'skip_thought_signature_validator';

/** OpenClaw's transcript redaction shortens some signatures to `abc…xyz`, which Gemini would reject. */
const REDACTED_SIGNATURE = /…|\.\.\.|\*\*\*/;

interface WireMessage {
  readonly tool_calls?: { readonly id: string; extra_content?: Fields }[];
}

/** Returns a stream function that calls `stream` with the request fixes of `settings`. */
export function addRequestFixes(stream: StreamFn, settings: CompatSettings): StreamFn {
  return (model, conversation, options) =>
    stream(model, conversation, {
      ...options,
      async onPayload(original): Promise<Fields> {
        // OpenClaw's own edits run first, because its `extra_body` replaces all of `chat_template_kwargs`.
        const payload = (await options?.onPayload?.(original, model)) ?? original;
        setRequestFields(payload, settings);
        if (settings.replayThoughtSignatures) replayThoughtSignatures(payload, conversation, model);
        return settings.request ? transformRequest(payload, settings.request) : payload;
      },
    });
}

function setRequestFields(payload: Fields, settings: CompatSettings): void {
  Object.assign(payload, settings.requestFields);
  for (const field of settings.omittedRequestFields ?? []) delete payload[field];
  if (settings.chatTemplateKwargs) {
    payload.chat_template_kwargs = { ...(payload.chat_template_kwargs as Fields), ...settings.chatTemplateKwargs };
  }
}

/** OpenClaw stores each tool call's signature, but sends it back only to Google's own hosts. */
function replayThoughtSignatures(payload: Fields, conversation: Conversation, model: ModelRef): void {
  const signaturesByCallId = collectSignatures(conversation, model);
  for (const call of ((payload.messages ?? []) as WireMessage[]).flatMap((message) => message.tool_calls ?? [])) {
    call.extra_content = { google: { thought_signature: signaturesByCallId.get(call.id) ?? PLACEHOLDER_SIGNATURE } };
  }
}

function collectSignatures({ messages }: Conversation, model: ModelRef): Map<string, string> {
  const signaturesByCallId = new Map<string, string>();
  for (const message of messages) {
    if (message.role !== 'assistant' || message.provider !== model.provider || message.model !== model.id) continue;
    for (const block of message.content) {
      if (block.type !== 'toolCall' || !block.thoughtSignature || REDACTED_SIGNATURE.test(block.thoughtSignature))
        continue;
      signaturesByCallId.set(block.id, block.thoughtSignature);
    }
  }
  return signaturesByCallId;
}

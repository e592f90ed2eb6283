import type { RequestTransforms } from '../../../../_shared/request-transforms.ts';
import type { Fields } from './host.ts';

export const COMPAT_PLUGIN_ID = 'modelfit-model-compat';

/** The plugin's config, which the contract helper writes. */
export interface CompatPluginConfig {
  /** By provider key, in lower case, and then by model id. Other models are not affected. */
  readonly providers: Readonly<Record<string, Readonly<Record<string, CompatSettings>>>>;
}

/** The parts of one profile's input that no OpenClaw flag expresses. */
export interface CompatSettings {
  /** Applied to each request, after all the other fixes. */
  readonly request?: RequestTransforms;

  /** Merged into each request's `chat_template_kwargs`. */
  readonly chatTemplateKwargs?: Fields;

  /** Set at the top level of each request. */
  readonly requestFields?: Fields;

  /** Removed from the top level of each request. */
  readonly omittedRequestFields?: readonly string[];

  /** Whether each tool call's thought signature is sent back, whatever the host. */
  readonly replayThoughtSignatures?: boolean;

  /** Whether the tool calls of a reply that ends with `finish_reason: stop` are run. */
  readonly keepToolCallsOnStop?: boolean;

  /** The text that the `exec` tool rejects when it is the whole command. */
  readonly rejectedExecPlaceholder?: string;
}

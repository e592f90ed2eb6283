import type { HelperRequest } from 'modelfit/package';
import { type Mapping, REDACTED } from '../../_shared/config-values.ts';

/** The parts of the harness's files that the helpers read, by the names that the manifest gives them. */
interface Documents {
  readonly settings?: {
    readonly 'agent-default-model'?: {
      readonly provider?: string;
      readonly model?: string;
      readonly reasoningEffort?: string;
    };
    readonly 'llm-pi-ai'?: { readonly providers?: Readonly<Record<string, ProviderBlock | undefined>> };
    readonly 'llm-deepseek'?: ProviderBlock;
    readonly 'web-search-deepseek'?: Pick<ProviderBlock, 'baseURL' | 'apiKeyEnv'> & { readonly apiKey?: string };
  };
  /** The keys that the harness stores, by variable name. */
  readonly credentials?: Mapping;
  readonly 'project-env'?: Mapping;
  readonly 'user-env'?: Mapping;
  /** True if the harness has saved a conversation. */
  readonly sessions?: boolean;
}

export interface ProviderBlock {
  readonly baseURL?: string;
  readonly api?: string;
  readonly apiKeyEnv?: string;
  readonly headers?: Mapping;
  /** The reasoning level of a request that names none. */
  readonly reasoning?: string;
  readonly models?: readonly ModelEntry[];
  readonly modelOverrides?: Readonly<Record<string, Partial<ModelEntry> | undefined>>;
}

export interface ModelEntry {
  readonly id: string;
  readonly contextWindow?: number;
  readonly maxTokens?: number;
  /** The value to send for each level that the model offers, or false if it does not reason. */
  readonly reasoningEfforts?: Mapping | false;
}

/** Everything from which the harness chooses a model, a URL and a key. */
export interface Setup extends Documents {
  readonly environment: Readonly<Record<string, string>>;
  /** Why the files do not give the whole config. */
  readonly unreadableReason?: string;
}

const PATCH_NAMES = ['home-patch', 'web-patch', 'headless-patch'];
const PATCHED_PLUGIN_PATTERN =
  /^[^#\n]*\bid: *["']?(settings|credentials|agent-default-model|llm-pi-ai|llm-deepseek)(?![\w-])/m;

/** Returns the setup that the `documents` and `environment` of a request describe. */
export function readSetup({ documents, environment = {} }: Pick<HelperRequest, 'documents' | 'environment'>): Setup {
  const patches = PATCH_NAMES.map((name) => String(documents[name] ?? ''));
  return { ...documents, environment, unreadableReason: describePatches(patches) };
}

/** A patch is the layer beneath settings.yaml, and can also move that file. */
function describePatches(patches: readonly string[]): string | undefined {
  if (patches.includes(REDACTED)) {
    return 'a cordis.patch.yml contains a secret, so modelfit cannot read it. Move the secret to a variable';
  }
  const [, pluginId] = PATCHED_PLUGIN_PATTERN.exec(patches.join('\n')) ?? [];
  return (
    pluginId &&
    `a cordis.patch.yml configures the plugin ${pluginId}, and modelfit does not evaluate patches. Move that config to settings.yaml`
  );
}

/** The parts of Pi's files that the helpers read, by the names that the manifest gives them. */
export interface PiDocuments {
  readonly models?: { readonly providers?: Readonly<Record<string, ProviderBlock | undefined>> };
  readonly settings?: {
    readonly defaultProvider?: string;
    readonly defaultModel?: string;
    readonly enabledModels?: readonly string[];
    readonly sessionDir?: string;
    readonly extensions?: readonly string[];
    readonly defaultThinkingLevel?: string;
    /** By `providerKey/modelId`. */
    readonly modelThinkingLevels?: Readonly<Record<string, string | undefined>>;
    readonly thinkingBudgets?: Readonly<Record<string, number>>;
  };
  /** The credentials that `/login` stored, by provider key. */
  readonly auth?: Readonly<Record<string, { readonly key?: string } | undefined>>;
  /** The model catalogs that Pi has downloaded, by provider key. */
  readonly catalogs?: Readonly<Record<string, DownloadedCatalog | undefined>>;
  /** True if Pi has saved a conversation. */
  readonly sessions?: boolean;
}

export interface ProviderBlock {
  readonly baseUrl?: string;
  readonly api?: string;
  readonly apiKey?: string;
  readonly headers?: unknown;
  readonly compat?: Readonly<Record<string, unknown>>;
  readonly models?: readonly ModelEntry[];
  readonly modelOverrides?: ModelOverrides;
  readonly imageModelOverrides?: ModelOverrides;
  readonly classifierModelOverrides?: ModelOverrides;
}

type ModelOverrides = Readonly<Record<string, Partial<ModelEntry> | undefined>>;
type SamplingParams = Readonly<Record<string, unknown>>;

export interface ModelEntry {
  readonly id: string;
  readonly type?: string;
  readonly baseUrl?: string;
  readonly api?: string;
  readonly headers?: unknown;
  readonly samplingParams?: SamplingParams;
  readonly samplingParamsByThinkingLevel?: Readonly<Record<string, SamplingParams | undefined>>;
}

interface DownloadedCatalog {
  readonly models?: readonly ModelEntry[];
  /** In milliseconds since the epoch. */
  readonly lastModified?: number;
}

/** Returns the `models` array of `parent`, or an empty one if it is missing or malformed. */
export function listModelEntries(parent: Pick<ProviderBlock, 'models'> | undefined): readonly ModelEntry[] {
  return Array.isArray(parent?.models) ? parent.models : [];
}

/** Returns the entry of `provider` that defines the chat model `modelId`. Pi uses the last one. */
export function findModelEntry(provider: ProviderBlock | undefined, modelId: string): ModelEntry | undefined {
  return listModelEntries(provider).findLast((entry) => isChatModel(entry) && entry.id === modelId);
}

/** Whether `entry` defines a chat model, as opposed to an image or classifier model. */
export function isChatModel(entry: ModelEntry): boolean {
  return typeof entry?.id === 'string' && (entry.type ?? 'chat') === 'chat';
}

/** Returns the variable's name if `value` is exactly `$NAME` or `${NAME}`. */
export function parseVariableReference(value: unknown): string | undefined {
  const match = typeof value === 'string' ? /^\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})$/.exec(value) : null;
  return match?.[1] ?? match?.[2];
}

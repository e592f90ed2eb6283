/** Merges opencode's config files as opencode does. */
import { isDeepStrictEqual } from 'node:util';
import type { ConfigEdit, HelperRequest } from 'modelfit/package';
import { getValue, type Mapping, mergeMappings, REDACTED } from '../../_shared/config-values.ts';

export interface Config {
  readonly model?: string;
  readonly small_model?: string;
  readonly default_agent?: string;
  readonly agent?: AgentBlocks;
  /** The former name of `agent`, which takes precedence over it. */
  readonly mode?: AgentBlocks;
  readonly provider?: Readonly<Record<string, ProviderBlock | undefined>>;
  readonly enabled_providers?: readonly string[];
  readonly disabled_providers?: readonly string[];
  readonly plugin?: readonly unknown[];
}

type AgentBlocks = Readonly<Record<string, { readonly model?: string; readonly disable?: boolean } | undefined>>;

export interface ProviderBlock {
  readonly npm?: string;
  readonly api?: string;
  readonly env?: readonly string[];
  readonly whitelist?: readonly string[];
  readonly blacklist?: readonly string[];
  readonly options?: {
    readonly baseURL?: string;
    readonly apiKey?: string;
    readonly authToken?: string;
    readonly headers?: Mapping;
  };
  readonly models?: Readonly<Record<string, ModelEntry | undefined>>;
}

export interface ModelEntry {
  /** The id that requests have, if it differs from the entry's key. */
  readonly id?: string;
  readonly provider?: { readonly npm?: string; readonly api?: string };
  readonly limit?: { readonly context?: number; readonly output?: number };
  readonly reasoning?: boolean;
  readonly headers?: Mapping;
}

/** One source of config: a document, or `INLINE_VARIABLE`. */
interface Layer {
  readonly name: string;
  readonly data: Config;
}

/** Everything from which opencode chooses a model, a URL and a key. */
export interface Setup {
  /** From the lowest precedence to the highest. */
  readonly layers: readonly Layer[];
  readonly config: Config;
  readonly environment: Readonly<Record<string, string>>;
  /** The logins that `opencode auth` stored, by provider key. One without `key` is an OAuth login. */
  readonly auth: Readonly<Record<string, { readonly key?: string } | undefined>>;
  /** The models that the user chose last, newest first. */
  readonly recentModels: readonly { readonly providerID?: string; readonly modelID?: string }[];
  /** Why the config cannot be read in full. */
  readonly unreadableReason?: string;
}

export const INLINE_VARIABLE: string = 'OPENCODE_CONFIG_CONTENT';

/** The prefixes that the locate helper gives to layers, from the lowest precedence to the highest. */
const LAYER_PREFIXES = ['sibling', 'lower', 'config', 'higher', INLINE_VARIABLE, 'managed'];

/** Core calls a helper once for each route, with the same documents. */
const setupCache = new WeakMap<object, Setup>();

/** Returns the setup that the `documents` and `environment` of a request describe. */
export function readSetup({ documents, environment = {} }: Pick<HelperRequest, 'documents' | 'environment'>): Setup {
  return setupCache.getOrInsertComputed(documents, () => {
    const inlineConfig = parseInlineConfig(environment[INLINE_VARIABLE]);
    const layers = listLayers({ ...documents, [INLINE_VARIABLE]: inlineConfig ?? {} });
    const recentModels = getValue(documents, ['state', 'recent']);
    return {
      layers,
      config: mergeMappings(layers.map(({ data }) => data)),
      environment,
      auth: Object(documents.auth),
      recentModels: Array.isArray(recentModels) ? recentModels.map(Object) : [],
      unreadableReason: inlineConfig
        ? undefined
        : `${INLINE_VARIABLE} contains a secret or is not strict JSON, so modelfit cannot read it. Move its settings to a config file`,
    };
  });
}

/** Returns `text` with each `{env:NAME}` expanded, or undefined if it depends on a file or on a redacted value. */
export function expandVariables(text: unknown, { environment }: Setup): string | undefined {
  if (typeof text !== 'string') return undefined;
  const expanded = text.replace(/\{env:([^}]+)\}/g, (_, name: string) => environment[name] ?? '');
  return expanded.includes(REDACTED) || expanded.includes('{file:') ? undefined : expanded;
}

/** Returns the variable's name if `value` is exactly `{env:NAME}`. */
export function parseVariableReference(value: unknown): string | undefined {
  return /^\{env:(\w+)\}$/.exec(String(value))?.[1];
}

/** Whether opencode takes a variable with `value` as true. */
export function isFlagSet(value: string = ''): boolean {
  return /^(?:true|1)$/i.test(value);
}

/** Returns the name of the layer from which opencode takes the value at `path`. */
export function findDefiningLayer({ layers }: Setup, path: readonly string[]): string | undefined {
  return layers.findLast(({ data }) => getValue(data, path) !== undefined)?.name;
}

/** Returns the reason why one of `edits` would have no effect or would be expanded, or undefined. */
export function describeIneffectiveEdit(setup: Setup, edits: readonly ConfigEdit[]): string | undefined {
  for (const edit of edits.filter(({ path }) => path.every((segment) => typeof segment === 'string'))) {
    const path = edit.path.map(String);
    const isKeyReference = path.at(-1) === 'apiKey' && parseVariableReference(edit.value) !== undefined;
    if (!isKeyReference && /\{(?:env|file):/.test(JSON.stringify([path, edit.value]))) {
      return `opencode would expand the {env:…} or {file:…} in ${path.join('.')}`;
    }
    const layerName = findDefiningLayer(setup, path) ?? 'config';
    const isHigher = getLayerRank(layerName) > getLayerRank('config');
    if (isHigher && !edit.default && !isDeepStrictEqual(getValue(setup.config, path), edit.value)) {
      const source = layerName === INLINE_VARIABLE ? layerName : "a project's or an administrator's opencode.json";
      return `${source} sets ${path.join('.')}, and takes precedence over the user's config. Change or remove it there`;
    }
  }
  return setup.unreadableReason;
}

function listLayers(documents: Mapping): Layer[] {
  return Object.entries(documents)
    .filter(([name]) => getLayerRank(name) >= 0)
    .toSorted(([a], [b]) => getLayerRank(a) - getLayerRank(b) || a.localeCompare(b, 'en', { numeric: true }))
    .map(([name, data]) => ({ name, data: Object(data) }));
}

function getLayerRank(name: string): number {
  return LAYER_PREFIXES.indexOf(name.replace(/-\d+$/, ''));
}

function parseInlineConfig(text: string | undefined): Config | undefined {
  try {
    return Object(JSON.parse(text || '{}'));
  } catch {
    return undefined;
  }
}

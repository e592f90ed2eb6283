/** Reads openclaw.json as OpenClaw does: it resolves `$include` directives, then expands `${NAME}` references. */

import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import type { ConfigEdit, CredentialSource, HelperRequest } from 'modelfit/package';
import { getValue, isMapping, type Mapping, REDACTED } from '../../_shared/config-values.ts';
import { formatPath, memoize, type OpenClawConfig } from './config.ts';

type HelperInputs = Pick<HelperRequest, 'documents' | 'environment'>;

export interface LoadedConfig extends HelperInputs {
  /** The config that OpenClaw runs with. A reference to an unset or secret variable is left as it is. */
  readonly effective: OpenClawConfig;
  /** The content of openclaw.json itself, to which edits apply. */
  readonly source: OpenClawConfig;
  /** The variables that OpenClaw sees, without those that are blank or secret. */
  readonly variables: ReadonlyMap<string, string>;
  /** Each included file, after the file that includes it. */
  readonly includes: readonly Include[];
}

export interface Include {
  /** The file's name in `documents`. */
  readonly name: string;
  readonly parentName: string;
  /** The path in the directive, relative to the parent file. */
  readonly relativePath: string;
  /** The position of the directive in the effective config. */
  readonly keyPath: readonly string[];
  readonly isReadable: boolean;
}

const INCLUDE_KEY = '$include';
const MAX_INCLUDE_DEPTH = 10;
/** In OpenClaw's order of precedence. */
const DOTENV_FILE_NAMES = ['dotenv', 'gateway-dotenv', 'config-dotenv'];
/** `$${NAME}` is the escaped form. */
const VARIABLE_REFERENCE = /(\$?)\$\{([A-Z_][A-Z0-9_]*)\}/g;

const getConfigCache: (documents: Mapping) => { loaded?: LoadedConfig } = memoize(() => ({}));

/** Loads the config from the documents and the environment of a helper request. */
export function loadConfig({ documents, environment }: HelperInputs): LoadedConfig {
  const cache = getConfigCache(documents);
  if (cache.loaded && isDeepStrictEqual(cache.loaded.environment, environment)) return cache.loaded;
  const source = documents.config ?? {};
  const { merged, includes } = resolveIncludes(source, documents);
  const variables = readVariables({ documents, environment }, merged.env?.vars);
  const effective = expandVariables(merged, variables) as OpenClawConfig;
  cache.loaded = { documents, environment, effective, source, variables, includes };
  return cache.loaded;
}

/** Returns the file that supplies the effective config's value at `path`, and the value's path in that file. */
export function findValueSource(
  { documents, includes }: LoadedConfig,
  path: readonly (string | number)[],
): { file: string; path: (string | number)[] } | undefined {
  const mounts = [{ name: 'config', keyPath: [] }, ...includes.toReversed()];
  return mounts
    .filter(({ keyPath }) => keyPath.every((key, index) => key === String(path[index])))
    .map(({ name, keyPath }) => ({ file: name, path: path.slice(keyPath.length) }))
    .find((candidate) => getValue(documents[candidate.file], candidate.path) !== undefined);
}

/** Returns the source from which OpenClaw takes the variable `name`, or undefined if it is unset. */
export function findVariableSource(loaded: LoadedConfig, name: string): CredentialSource | undefined {
  if (loaded.environment?.[name]) return { kind: 'variable', name };
  const file = DOTENV_FILE_NAMES.find((candidate) => getValue(loaded.documents, [candidate, name]));
  const source = file ? { file, path: [name] } : findValueSource(loaded, ['env', 'vars', name]);
  return source && { kind: 'file', ...source, variable: name };
}

/** Merges the variable sources in OpenClaw's order of precedence. `configVariables`, the config's `env.vars`, is last. */
export function readVariables(
  { documents, environment }: HelperInputs,
  configVariables?: Mapping,
): Map<string, string> {
  const dotenvFiles = DOTENV_FILE_NAMES.map((name) => documents[name]).reverse();
  const inherited: Mapping = Object.assign({}, ...dotenvFiles, environment);
  const entries = [configVariables ?? {}, inherited].flatMap(Object.entries);
  const variables = new Map<string, string>(entries.filter(([, value]) => typeof value === 'string' && value.trim()));
  return new Map(variables.entries().filter(([, value]) => value !== REDACTED));
}

/** Returns `value` with every reference to one of `variables` replaced, at any depth. */
export function expandVariables(value: unknown, variables: ReadonlyMap<string, string>): unknown {
  if (typeof value === 'string') {
    return value.replace(VARIABLE_REFERENCE, (reference, escapePrefix: string, name: string) =>
      escapePrefix ? reference.slice(1) : (variables.get(name) ?? reference),
    );
  }
  return mapChildren(value, (child) => expandVariables(child, variables));
}

/** Returns the name of the first variable that `text`, a value of the effective config, still refers to. */
export function findUnresolvedVariable(text: string | undefined): string | undefined {
  return text?.matchAll(VARIABLE_REFERENCE).next().value?.[2];
}

/**
 * Returns a refusal if an included file is unreadable, or if one of `edits` lies in an included section. modelfit does
 * not write included files, and a sibling key would override the user's value without core's precedence check.
 */
export function getIncludeRefusal(
  { source, includes }: LoadedConfig,
  edits: readonly ConfigEdit[],
): string | undefined {
  const unreadable = includes.find(({ isReadable }) => !isReadable);
  if (unreadable) return `openclaw.json includes ${unreadable.relativePath}, which is missing or is not valid JSON5`;
  for (const { path } of includes.length > 0 ? edits : []) {
    let node: unknown = source;
    for (const [depth, segment] of path.entries()) {
      if ([node].flat().some((candidate) => isMapping(candidate) && INCLUDE_KEY in candidate)) {
        const position = formatPath(path.slice(0, depth)) || 'the top level';
        return `modelfit must edit ${formatPath(path)}, but openclaw.json has $include at ${position}, and modelfit writes no included file. Move that section into openclaw.json`;
      }
      node =
        typeof segment === 'string'
          ? Object(node)[segment]
          : [node].flat().find((item) => Object(item).id === segment.equals);
    }
  }
  return undefined;
}

function resolveIncludes(source: unknown, documents: Mapping): { merged: OpenClawConfig; includes: Include[] } {
  const includes: Include[] = [];

  function resolveNode(node: unknown, parentName: string, keyPath: readonly string[], depth: number): unknown {
    const resolveChild = (child: unknown, key: string): unknown =>
      resolveNode(child, parentName, [...keyPath, key], depth);
    if (!isMapping(node) || !(INCLUDE_KEY in node)) return mapChildren(node, resolveChild);

    const { [INCLUDE_KEY]: directive, ...siblings } = node;
    const layers = [directive].flat().map((path) => {
      const relativePath = String(path);
      const name = getIncludeName(parentName, keyPath, relativePath);
      const isReadable = documents[name] !== undefined && depth < MAX_INCLUDE_DEPTH;
      includes.push({ name, parentName, relativePath, keyPath, isReadable });
      return isReadable ? resolveNode(documents[name], name, keyPath, depth + 1) : {};
    });
    if (Object.keys(siblings).length > 0) layers.push(mapChildren(siblings, resolveChild));
    return layers.reduce(mergeDeep, {});
  }

  return { merged: resolveNode(source, 'config', [], 0) as OpenClawConfig, includes };
}

/** Derives the name from the directive alone, so that every helper finds the file that `locate` named. */
function getIncludeName(parentName: string, keyPath: readonly string[], relativePath: string): string {
  const digest = createHash('sha256').update(JSON.stringify([parentName, keyPath, relativePath]));
  return `include-${digest.digest('hex').slice(0, 12)}`;
}

/** Merges objects key by key and concatenates arrays. Otherwise `override` wins. */
function mergeDeep(base: unknown, override: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(override)) return [...base, ...override];
  if (!isMapping(base) || !isMapping(override)) return override;
  return { ...base, ...(mapChildren(override, (child, key) => mergeDeep(base[key], child)) as Mapping) };
}

function mapChildren(node: unknown, transform: (child: unknown, key: string) => unknown): unknown {
  if (Array.isArray(node)) return node.map((child, index) => transform(child, String(index)));
  if (!isMapping(node)) return node;
  return Object.fromEntries(Object.entries(node).map(([key, child]) => [key, transform(child, key)]));
}

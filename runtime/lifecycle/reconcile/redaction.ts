import type { EditPath, EnvironmentDeclaration, IncludePosition, KeyPatterns } from '../../contract/generated/types.ts';
import { containsSecret, isSafeToEcho, isSecretKey } from '../../documents/secrets.ts';
import type { ConfigFileSnapshot, Manifest } from './config-file.ts';
import { isCoveredBy, listLeaves, mapLeaves } from './key-paths.ts';

export const REDACTED: string = '[redacted]';

const VARIABLE_NAME = /^[A-Z_][A-Z0-9_]*$/;
const VARIABLE_REFERENCE = /^\$(?:\{[A-Za-z_]\w*\}|[A-Z_][A-Z0-9_]*)$/;
const SECRET_VARIABLE_NAME = /(?:^|_)(?:KEY|TOKEN|PAT)$/i;

export type Environment = Readonly<Record<string, string | undefined>>;

/** The parsed content of one file that an agent reads. It is not redacted. */
export interface AgentDocument {
  readonly name: string;
  readonly data: unknown;
  readonly isDotenv?: boolean;
  readonly includedAt?: IncludePosition;
}

/** The part of a helper request that describes the agent's configuration. It holds no secret. */
export interface RedactedView {
  readonly documents: Record<string, unknown>;
  readonly environment?: Record<string, string>;
}

/** One scalar of a document, at the file and path to which the manifest's key patterns refer. */
interface Leaf {
  readonly document: AgentDocument;
  readonly path: EditPath;
  readonly leaf: unknown;
}

/** Returns what a helper may see of `documents` and `environment`, according to `manifest`. */
export function redactView(
  manifest: Manifest,
  documents: readonly AgentDocument[],
  environment: Environment,
): RedactedView {
  const redactVariable = createVariableRedactor(manifest, documents);
  const redactLeaf = (entry: Leaf): unknown => {
    const { document, path, leaf } = entry;
    if (isVariableDefinition(manifest, entry)) return redactVariable(String(path.at(-1)), String(leaf));
    if (manifest.environment && isReference(manifest.environment, entry)) return leaf;
    if (!isCredential(getPatterns(manifest.route.credentials, document), leaf, path)) return leaf;
    // A leading "!" commonly marks a command that prints the key, which a helper must be able to tell from a key.
    return String(leaf).startsWith('!') ? `!${REDACTED}` : REDACTED;
  };
  const redactDocument = (document: AgentDocument): [string, unknown] => [
    document.name,
    mapLeaves(document.data, getRootPath(document), (leaf, path) => redactLeaf({ document, path, leaf })),
  ];
  const variables = Object.entries(environment).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, redactVariable(name, value)] as const],
  );
  return {
    documents: Object.fromEntries(documents.map(redactDocument)),
    ...(manifest.environment && { environment: Object.fromEntries(variables) }),
  };
}

/** Returns the values that `documents` give to variables, by variable name. */
export function getVariableDefinitions(
  manifest: Manifest,
  documents: readonly AgentDocument[],
): Map<string, unknown[]> {
  const definitions = documents.flatMap(listDocumentLeaves).filter((entry) => isVariableDefinition(manifest, entry));
  const byName = Map.groupBy(definitions, ({ path }) => String(path.at(-1)));
  return new Map(byName.entries().map(([name, entries]) => [name, entries.map(({ leaf }) => leaf)]));
}

/** Whether `value`, at `valuePath` of `file`, must be kept out of the state and of a diff. It prefers false positives. */
export function mayBeSecret(file: ConfigFileSnapshot, value: unknown, valuePath: EditPath): boolean {
  return listLeaves(value, valuePath).some(
    ({ leaf, path }) => isCredential(file.credentials, leaf, path) || (typeof leaf === 'string' && !isSafeToEcho(leaf)),
  );
}

/** Returns a function that gives a variable's value if the manifest makes it visible, and `REDACTED` otherwise. */
function createVariableRedactor(
  manifest: Manifest,
  documents: readonly AgentDocument[],
): (name: string, value: string) => string {
  const { location = [], visible = [] } = manifest.environment ?? {};
  const visibleNames = new Set([...location, ...visible, ...findReferencedNames(manifest, documents)]);
  const urlNamePatterns = visible.map((pattern) => new RegExp(`^${pattern.replaceAll('*', '.*')}$`));
  const isVisible = (name: string, value: string): boolean =>
    visibleNames.has(name) || (/^\s*https?:\/\//i.test(value) && urlNamePatterns.some((pattern) => pattern.test(name)));
  const isSecret = (name: string, value: string): boolean =>
    isSecretKey(name) || SECRET_VARIABLE_NAME.test(name) || !isSafeToEcho(value);
  return (name, value) => (value === '' || (isVisible(name, value) && !isSecret(name, value)) ? value : REDACTED);
}

function findReferencedNames({ environment, route }: Manifest, documents: readonly AgentDocument[]): string[] {
  return documents
    .filter((document) => getPatterns(environment?.referencedBy, document))
    .flatMap(listDocumentLeaves)
    .filter(({ document, path }) => isCoveredBy(getPatterns(environment?.referencedBy, document), path))
    .filter(({ document, path }) => !isCoveredBy(getPatterns(route.credentials, document), path))
    .flatMap(({ leaf }) => String(leaf).match(/[A-Za-z_]\w*/g) ?? []);
}

/**
 * Whether the leaf only names where a secret is: as `${NAME}` or `$NAME`, in one of the forms of `references`, or as a
 * variable under a key that ends in "env".
 */
function isReference({ references = [] }: EnvironmentDeclaration, { path, leaf }: Leaf): boolean {
  if (typeof leaf !== 'string' || containsSecret(leaf)) return false;
  const patterns = references.map((form) => new RegExp(`^${form.split('*').map(RegExp.escape).join('[\\w./~-]+')}$`));
  if (patterns.some((pattern) => pattern.test(leaf))) return true;
  return VARIABLE_REFERENCE.test(leaf) || (/(?:_env|Env)$/.test(String(path.at(-1))) && VARIABLE_NAME.test(leaf));
}

function isVariableDefinition({ environment }: Manifest, { document, path, leaf }: Leaf): boolean {
  return (
    typeof leaf === 'string' && (document.isDotenv || isCoveredBy(getPatterns(environment?.definedIn, document), path))
  );
}

function isCredential(credentialPatterns: readonly string[] | undefined, leaf: unknown, path: EditPath): boolean {
  if (isCoveredBy(credentialPatterns, path))
    return typeof leaf === 'number' || (typeof leaf === 'string' && leaf !== '');
  const key = path.at(-1);
  return typeof leaf === 'string' && (containsSecret(leaf) || (typeof key === 'string' && isSecretKey(key)));
}

function listDocumentLeaves(document: AgentDocument): Leaf[] {
  return listLeaves(document.data, getRootPath(document)).map((entry) => ({ ...entry, document }));
}

/** An included document takes the patterns of the file that includes it. */
function getPatterns(
  patterns: KeyPatterns | undefined,
  { name, includedAt }: AgentDocument,
): readonly string[] | undefined {
  return patterns?.[includedAt?.file ?? name];
}

function getRootPath({ includedAt }: AgentDocument): EditPath {
  return includedAt?.path ?? [];
}

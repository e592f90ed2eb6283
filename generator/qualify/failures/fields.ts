import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { listEntries } from '../protocols/wire-values.ts';

const MAX_FIELD_COUNT = 8;
const MAX_PARAMETER_COUNT = 64;
const MAX_PATH_LENGTH = 80;
/** Fields that a server may demand although the request lacks them. */
const OPTIONAL_FIELDS: readonly string[] = [
  ...['max_tokens', 'max_completion_tokens', 'max_output_tokens', 'store', 'stream', 'content', 'name'],
  ...['reasoning', 'reasoning_effort', 'reasoning_content', 'reasoning_details', 'thinking', 'enable_thinking'],
  ...['chat_template_kwargs', 'signature', 'thought_signature', 'tool_call_id', 'tools', 'properties'],
];
const DEMAND_PATTERN = /\b(missing|requires?|required|must (be|have|contain|include|start))\b/i;
/** Top-level fields whose names occur in messages as ordinary words. */
const ORDINARY_WORDS: readonly string[] = ['model', 'messages', 'input', 'system', 'user', 'text', 'include', 'n'];
const PATH_PATTERN = /(["'`]?)([\w$]+(?:\.[\w$]+|\[\d+\])*)/g;

/**
 * Returns the fields that an error names, as dotted paths. `parameters` are the error's structured field names, and
 * `message` is its redacted text. Every key of a result is an index, a key of `request` or one of `OPTIONAL_FIELDS`,
 * so that no text of the server is returned.
 */
export function findNamedFields(request: RequestBody, parameters: readonly string[], message: string): string[] {
  const requestKeys = listEntries(request).flatMap(([key]) => (/^[a-z_$][\w$]*$/i.test(key) ? key : []));
  const keys = [...(DEMAND_PATTERN.test(message) ? OPTIONAL_FIELDS : []), ...requestKeys];
  const keysByNormalizedName = new Map(keys.map((key) => [normalizeName(key), key]));

  function resolvePath(path: string): string[] {
    const joinedKey = keysByNormalizedName.get(normalizeName(path));
    if (joinedKey) return [joinedKey];
    const segments = path.match(/[\w$]+/g) ?? [];
    const resolved = segments.flatMap((key) =>
      /^\d{1,4}$/.test(key) ? key : (keysByNormalizedName.get(normalizeName(key)) ?? []),
    );
    return resolved.length > 0 && !/^\d/.test(resolved[0] as string) ? [resolved.join('.')] : [];
  }

  const namedFields = [...message.matchAll(PATH_PATTERN)].flatMap(([, quote, path = '']) => {
    const isIdentifier = /[_.[$]|[a-z][A-Z]/.test(path);
    const word = path.toLowerCase();
    if (!isIdentifier && ORDINARY_WORDS.includes(word)) return [];
    const fields = quote || isIdentifier || Object.hasOwn(request, word) ? resolvePath(path) : [];
    // Some servers quote only the value that they refuse.
    return quote && fields.length === 0
      ? Object.keys(request).filter((key) => key !== 'model' && request[key] === path)
      : fields;
  });
  const fields = [...new Set([...parameters.slice(0, MAX_PARAMETER_COUNT).flatMap(resolvePath), ...namedFields])];
  return fields
    .filter(
      (field) =>
        field.length <= MAX_PATH_LENGTH &&
        !fields.some((other) => other !== field && `.${other}.`.includes(`.${field}.`)),
    )
    .slice(0, MAX_FIELD_COUNT);
}

/** Gives `reasoning_effort`, `reasoningEffort` and `reasoning.effort` the same result. */
function normalizeName(name: string): string {
  return name.toLowerCase().replace(/[_.-]/g, '');
}

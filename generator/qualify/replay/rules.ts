import type { ReplayCondition, ReplayRule } from '../../../runtime/contract/generated/types.ts';
import { getChild, isMapping, type Mapping } from '../../../runtime/util/data.ts';
import { getOutputLimit, type ParsedRequest } from '../protocols/registry.ts';
import type { WireProtocol } from '../protocols/wire-protocol.ts';
import { listEntries, readMapping, readMappings } from '../protocols/wire-values.ts';

/** A request as rules see it. */
export interface RuleInput extends ParsedRequest {
  readonly protocol: WireProtocol;
}

export type RuleScope = NonNullable<ReplayRule['each']>;

/** The replay endpoint has no tokenizer, so it estimates token counts from the length of the request. */
const CHARACTERS_PER_TOKEN = 4;
/** The JSON Schema keywords whose value is a subschema or a list of them. */
const SUBSCHEMA_KEYWORDS =
  /^(items|prefixItems|contains|additionalProperties|propertyNames|(any|one|all)Of|not|if|then|else)$/;
/** The JSON Schema keywords whose value maps names to subschemas. */
const SUBSCHEMA_MAP_KEYWORDS = /^(properties|patternProperties|dependentSchemas|\$defs|definitions)$/;

/** For each value of `each`, the parts of a request that a rule applies to. */
const RULE_SCOPES: Record<RuleScope, (input: RuleInput) => readonly Mapping[]> = {
  request: ({ request }) => [request],
  message: ({ protocol, request }) => protocol.listParts(request).messages,
  tool: ({ request }) => readMappings(request.tools),
  toolCall: ({ protocol, request }) => protocol.listParts(request).toolCalls,
  toolSchema: ({ protocol, request }) => listSubschemas(protocol.listParts(request).toolSchemas),
  tokenCount({ protocol, request }) {
    const input = Math.ceil(JSON.stringify(request).length / CHARACTERS_PER_TOKEN);
    const output = getOutputLimit(protocol, request) ?? 0;
    return [{ input, output, total: input + output }];
  },
};

/** Returns the parts of `input.request` that a rule with `each: scope` applies to. */
export function listScopeItems(scope: RuleScope, input: RuleInput): readonly Mapping[] {
  return RULE_SCOPES[scope](input);
}

/** Whether `input` violates `rule`. A rule without a requirement applies to every request that meets its condition. */
export function violatesRule(rule: ReplayRule, input: RuleInput): boolean {
  const { each = 'request', when = {}, where = {}, after, must, field } = rule;
  if (!meetsCondition(when, input)) return false;
  if (!must || !field) return true;
  return listScopeItems(each, input).some((item, index, items) => {
    if (!hasValues(item, where) || (after && !(index > 0 && hasValues(items[index - 1], after)))) return false;
    const values = resolvePath(item, field.split('.'));
    if (must === 'lack') return values.some((value) => matchesValue(value, rule));
    return values.some((value) => !matchesValue(value, rule) && (must === 'have' || value !== undefined));
  });
}

/** Returns a rule as a sentence, such as `each message must lack role = "developer"`. */
export function describeRule(rule: ReplayRule): string {
  const { each, after, must, field, equals, oneOf, includes, pattern, type, minimum, maximum } = rule;
  if (!must) return 'the script fails this request';
  return [
    each && each !== 'request' ? `each ${each}` : 'the request',
    after && `after ${JSON.stringify(after)}`,
    must === 'satisfy' ? `may only have ${field}` : `must ${must} ${field}`,
    equals !== undefined && `= ${JSON.stringify(equals)}`,
    oneOf && `in ${JSON.stringify(oneOf)}`,
    includes && `holding ${JSON.stringify(includes)}`,
    pattern && `matching /${pattern}/`,
    type && `of type ${type}`,
    minimum !== undefined && `>= ${minimum}`,
    maximum !== undefined && `<= ${maximum}`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** Returns the JSON type of `value`. */
export function getJsonType(value: unknown): NonNullable<ReplayRule['type']> {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : (typeof value as 'string' | 'number' | 'boolean' | 'object');
}

function meetsCondition(
  { fields = {}, ...expected }: ReplayCondition,
  { protocol, request, transcript }: RuleInput,
): boolean {
  const { messages, offeredTools } = transcript;
  const actual: Required<typeof expected> = {
    api: protocol.api as NonNullable<ReplayCondition['api']>,
    streaming: Boolean(request.stream),
    toolsOffered: offeredTools.length > 0,
    afterToolResult: messages.some(({ role }) => role === 'tool'),
    afterAnswer: messages.some(({ role, calls }) => role === 'assistant' && !calls?.length),
  };
  return hasValues(actual, expected) && hasValues(request, fields);
}

/** Whether `item` has each value of `expected` at its path. With a wildcard, one matching value is enough. */
function hasValues(item: unknown, expected: Mapping): boolean {
  return Object.entries(expected).every(([path, value]) => resolvePath(item, path.split('.')).includes(value));
}

function matchesValue(
  value: unknown,
  { equals, oneOf, includes, pattern, type, minimum, maximum }: ReplayRule,
): boolean {
  return (
    value !== undefined &&
    (equals === undefined || value === equals) &&
    (!oneOf || oneOf.some((allowed) => allowed === value)) &&
    (!includes || JSON.stringify(value).includes(JSON.stringify(includes).slice(1, -1))) &&
    (!pattern || (typeof value === 'string' && new RegExp(pattern, 'u').test(value))) &&
    (!type || getJsonType(value) === type) &&
    (minimum === undefined || (typeof value === 'number' && value >= minimum)) &&
    (maximum === undefined || (typeof value === 'number' && value <= maximum))
  );
}

/**
 * Returns the values at `path` in `value`, with undefined for each that is missing. The key `*` selects every child,
 * and `**` selects the remaining path at every depth where it exists.
 */
function resolvePath(value: unknown, [key, ...rest]: readonly string[]): unknown[] {
  if (key === undefined) return [value];
  if (key === '*') {
    return typeof value === 'object' ? Object.values(value ?? {}).flatMap((child) => resolvePath(child, rest)) : [];
  }
  if (key !== '**') return resolvePath(getChild(value, key), rest);
  const values = [value, ...listEntries(value).map(([, child]) => child)]
    .flatMap((descendant) => resolvePath(descendant, rest))
    .filter((match) => match !== undefined);
  return values.length > 0 ? values : [undefined];
}

/** Returns `schemas` and all their subschemas, so that a property named like a keyword is not taken for one. */
function listSubschemas(schemas: readonly unknown[]): Mapping[] {
  const subschemas = schemas.filter(isMapping);
  for (const schema of subschemas) {
    for (const [keyword, value] of Object.entries(schema)) {
      if (SUBSCHEMA_KEYWORDS.test(keyword)) subschemas.push(...readMappings([value].flat()));
      if (SUBSCHEMA_MAP_KEYWORDS.test(keyword)) subschemas.push(...readMappings(Object.values(readMapping(value))));
    }
  }
  return subschemas;
}

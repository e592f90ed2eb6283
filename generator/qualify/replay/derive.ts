import type { ReplayRule, ReplayScript } from '../../../runtime/contract/generated/types.ts';
import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { containsSecret } from '../../../runtime/documents/secrets.ts';
import { getChild, isMapping, type Mapping } from '../../../runtime/util/data.ts';
import type { EndpointFailure, FailureKind } from '../failures/failure.ts';
import { CHAT_COMPLETIONS } from '../protocols/chat-completions.ts';
import type { WireProtocol } from '../protocols/wire-protocol.ts';
import { readMapping, readMappings } from '../protocols/wire-values.ts';
import type { FaultName } from './faults.ts';
import { describeRule, getJsonType, listScopeItems, type RuleInput, type RuleScope, violatesRule } from './rules.ts';

/** A failure, and the change of the request that fixed it. */
export interface FixedFailure {
  readonly protocol: WireProtocol;
  readonly failingRequest: RequestBody;
  readonly failure: EndpointFailure;
  readonly fixedRequest: RequestBody;
  /** Further requests that the script must accept, such as the other requests of the fixed agent. */
  readonly acceptedRequests?: readonly RequestBody[];
}

type Scalar = string | number | boolean | null;
type ValueFilter = Record<string, Scalar>;

/** One value of a request, and the part of a rule that selects it. */
interface FieldValue {
  readonly selector: Pick<ReplayRule, 'each' | 'where'> & { readonly field: string };
  readonly value: unknown;
}

const FAULTS_BY_KIND: Partial<Record<FailureKind, FaultName>> = {
  stall: 'stall',
  disconnected: 'disconnect',
  'malformed-stream': 'malformed-stream',
  'truncated-stream': 'truncated-stream',
  'empty-output': 'empty-reply',
  'reasoning-only': 'reasoning-only',
  'tool-call-as-text': 'tool-call-as-text',
  'unparsable-output': 'malformed-stream',
  'limit-ignored': 'ignore-limit',
};
const CONVERSATION_FIELDS: readonly string[] = ['model', 'messages', 'input', 'system', 'instructions', 'tools'];
/** The fields whose contents are tool arguments or a tool schema, and not part of the API. */
const OPAQUE_FIELDS: readonly string[] = ['input', 'parameters', 'input_schema'];
const TOOL_CALL_ID_PATTERNS: readonly string[] = ['^[a-zA-Z0-9]{9}$', '^[a-zA-Z0-9_-]{1,40}$', '^[a-zA-Z0-9_-]{1,64}$'];
const MAX_PATH_DEPTH = 4;
const KEY_PATTERN = /^[\w$-]+$/;

/**
 * Returns a script with one rule, which fails `failingRequest` as the endpoint did and accepts `fixedRequest`. The rule
 * depends on the structure of a request and not on its conversation, and contains no text of the prompt or the server.
 * Returns undefined if no such rule separates the requests. For several faults, concatenate the rules of several calls.
 */
export function deriveReplayScript(fixedFailure: FixedFailure): ReplayScript | undefined {
  const { protocol, failure, acceptedRequests = [], failingRequest, fixedRequest } = fixedFailure;
  const createInput = (request: RequestBody): RuleInput => ({
    protocol,
    request,
    transcript: protocol.readTranscript(request) ?? { model: '', offeredTools: [], messages: [] },
  });
  const [failing, fixed] = [createInput(failingRequest), createInput(fixedRequest)];
  const accepted = [fixed, ...acceptedRequests.map(createInput)];
  const candidates = new Map(listCandidateRules(failing, fixed).map((rule) => [JSON.stringify(rule), rule]));
  const rules = [...candidates.values()].filter(
    (rule) => violatesRule(rule, failing) && !accepted.some((input) => violatesRule(rule, input)),
  );
  const namedKeys = failure.fields.map((field) => field.split('.').at(-1));
  const rule = rules.find(({ field = '' }) => field.split('.').some((key) => namedKeys.includes(key))) ?? rules[0];
  if (!rule) return undefined;
  // An agent's auxiliary requests offer no tools, and may bypass the setting that fixes the others.
  const when = failing.transcript.offeredTools.length > 0 && { when: { toolsOffered: true } };
  return {
    ...(protocol !== CHAT_COMPLETIONS && { api: protocol.api as ReplayScript['api'] }),
    rules: [{ ...when, ...rule, ...getFault(rule, failure) }],
  };
}

function getFault(rule: ReplayRule, { kind, status = 400 }: EndpointFailure): ReplayRule {
  const otherwise = FAULTS_BY_KIND[kind] ?? (status < 300 ? 'stream-error' : undefined);
  if (otherwise) return { otherwise };
  // The prefix keeps an HTTP 404 or 500 from being classified as a wrong API or an internal error.
  return status === 400 ? {} : { status, message: `invalid request parameters: ${describeRule(rule)}` };
}

/** Returns rules that may separate the requests. A change that can be a side effect of another comes after it. */
function listCandidateRules(failing: RuleInput, fixed: RuleInput): ReplayRule[] {
  const getSettings = ({ request }: RuleInput): Mapping =>
    Object.fromEntries(Object.entries(request).filter(([key]) => !CONVERSATION_FIELDS.includes(key)));
  const settingRules = compareSettings(getSettings(failing), getSettings(fixed), '');
  // A string may differ only because the requests come from two runs, as a session id does.
  const isStringChange = ({ must, equals }: ReplayRule): boolean => must === 'lack' && typeof equals === 'string';
  return [
    ...settingRules.filter((rule) => !isStringChange(rule)),
    ...listOrderRules(failing),
    ...(['message', 'toolCall', 'tool', 'toolSchema'] as const).flatMap((scope) =>
      listShapeRules(scope, failing, fixed),
    ),
    ...listToolRules(failing, fixed),
    ...listPaths(failing.request.system, MAX_PATH_DEPTH).map(
      ([path]): ReplayRule => ({ must: 'lack', field: `system.${path}` }),
    ),
    ...settingRules.filter(isStringChange),
  ];
}

function compareSettings(failing: Mapping, fixed: Mapping, prefix: string): ReplayRule[] {
  return [...new Set([...Object.keys(failing), ...Object.keys(fixed)])]
    .filter((key) => KEY_PATTERN.test(key))
    .flatMap((key): ReplayRule[] => {
      const [field, before, after] = [prefix + key, getChild(failing, key), getChild(fixed, key)];
      if (after === undefined) return [{ must: 'lack', field, ...(field === 'stream' && { equals: true }) }];
      if (isMapping(after)) return compareSettings(readMapping(before), after, `${field}.`);
      if (typeof after === 'number') {
        if (typeof before !== 'number') {
          return [
            { must: 'have', field, equals: after },
            { must: 'have', field },
          ];
        }
        if (after > before) return [{ must: 'satisfy', field, minimum: after }];
        // The second bound is for an agent that computes the value from the length of each request.
        return [after, before - 1].map((maximum) => ({ must: 'satisfy', field, maximum }));
      }
      if (before === undefined) return [{ must: 'have', field, ...(isSettingValue(after) && { equals: after }) }];
      if (isSettingValue(before)) return [{ must: 'lack', field, equals: before }];
      const items = Array.isArray(before) ? before.filter(isSettingValue) : [];
      return items.map((equals) => ({ must: 'lack', field: `${field}.*`, equals }));
    });
}

/** Whether `value` is a scalar that cannot be prompt text or a secret. */
function isSettingValue(value: unknown): value is Scalar {
  if (typeof value === 'string') return /^[\w.-]{1,48}$/.test(value) && !containsSecret(value);
  return value === null || typeof value === 'number' || typeof value === 'boolean';
}

/** Returns the field and value that identify the kind of a message: its role, or else its item type. */
function getMessageKind(message: Mapping): ValueFilter {
  const field = message.role === undefined ? 'type' : 'role';
  const value = message[field];
  return isSettingValue(value) ? { [field]: value } : {};
}

/** Returns rules that forbid each kind of message in `failing`, then rules that forbid it after its predecessor. */
function listOrderRules(failing: RuleInput): ReplayRule[] {
  const kinds = listScopeItems('message', failing).map(getMessageKind);
  const createRules = (kind: ValueFilter, after?: ValueFilter): ReplayRule[] =>
    Object.entries(kind).map(([field, equals]) => ({
      each: 'message',
      ...(after && { after }),
      must: 'lack',
      field,
      equals,
    }));
  return [
    ...kinds.flatMap((kind) => createRules(kind)),
    ...kinds.slice(1).flatMap((kind, index) => createRules(kind, kinds[index])),
  ];
}

/** Returns rules that forbid a field of `failing`, require a field of `fixed`, or forbid a type of value or block. */
function listShapeRules(scope: RuleScope, failing: RuleInput, fixed: RuleInput): ReplayRule[] {
  const [failingFields, fixedFields] = [listFields(scope, failing), listFields(scope, fixed)];
  const directFields = failingFields.filter(({ selector }) => !selector.field.includes('*'));
  const listBlockTypes = (fields: readonly FieldValue[]): ReplayRule[] =>
    fields.flatMap(({ selector, value }) =>
      selector.field === 'content.*.type' && isSettingValue(value) ? { ...selector, equals: value } : [],
    );
  const rules: ReplayRule[][] = [
    directFields.map(({ selector }) => ({ must: 'lack', ...selector })),
    directFields.map(({ selector, value }) => ({ must: 'lack', ...selector, type: getJsonType(value) })),
    listBlockTypes(failingFields).map((selector) => ({ must: 'lack', ...selector })),
    listBlockTypes(fixedFields).map((selector) => ({ must: 'have', ...selector, field: 'content.0.type' })),
    fixedFields.map(({ selector }) => ({ must: 'have', ...selector })),
    failingFields.map(({ selector }) => ({ must: 'lack', ...selector })),
  ];
  return rules.flat();
}

function listFields(each: RuleScope, input: RuleInput): FieldValue[] {
  return listScopeItems(each, input).flatMap((item) =>
    listPaths(item, each === 'toolSchema' ? 1 : MAX_PATH_DEPTH).flatMap(([field, value]): FieldValue[] =>
      each === 'message'
        ? listMessageFilters(item).map((where) => ({ selector: { each, where, field }, value }))
        : [{ selector: { each, field }, value }],
    ),
  );
}

/** Returns the filters that select messages like `message`, the narrowest first. */
function listMessageFilters(message: Mapping): ValueFilter[] {
  const kind = getMessageKind(message);
  if (message.tool_calls) return [{ ...kind, 'tool_calls.*.type': 'function' }, kind];
  const hasToolCall = readMappings(message.content).some(({ type }) => type === 'tool_use');
  return hasToolCall ? [{ ...kind, 'content.*.type': 'tool_use' }, kind] : [kind];
}

/** Returns each path in `value` of at most `depth` keys, with its value. `*` stands for an array index. */
function listPaths(value: unknown, depth: number): [path: string, value: unknown][] {
  if (depth === 0) return [];
  const entries = Array.isArray(value)
    ? value.map((item): [string, unknown] => ['*', item])
    : Object.entries(readMapping(value)).filter(([key]) => KEY_PATTERN.test(key));
  return entries.flatMap(([key, child]): [string, unknown][] => [
    ...(key === '*' ? [] : [[key, child] as [string, unknown]]),
    ...listPaths(child, OPAQUE_FIELDS.includes(key) ? 0 : depth - 1).map(([path, leaf]): [string, unknown] => [
      `${key}.${path}`,
      leaf,
    ]),
  ]);
}

/** Returns rules about the values in tool calls and tool definitions. */
function listToolRules(failing: RuleInput, fixed: RuleInput): ReplayRule[] {
  const numericKeywords = listScopeItems('toolSchema', fixed).flatMap((schema) =>
    Object.entries(schema).filter(
      (entry): entry is [string, number] => KEY_PATTERN.test(entry[0]) && typeof entry[1] === 'number',
    ),
  );
  return [
    ...TOOL_CALL_ID_PATTERNS.flatMap((pattern) =>
      ['id', 'call_id'].map((field): ReplayRule => ({ each: 'toolCall', must: 'satisfy', field, pattern })),
    ),
    { each: 'toolSchema', must: 'satisfy', field: 'pattern', pattern: '^\\^.*\\$$' },
    ...numericKeywords.map(([field, maximum]): ReplayRule => ({ each: 'toolSchema', must: 'satisfy', field, maximum })),
    ...failing.transcript.offeredTools.flatMap((equals) =>
      ['function.name', 'name'].map((field): ReplayRule => ({ each: 'tool', must: 'lack', field, equals })),
    ),
  ];
}

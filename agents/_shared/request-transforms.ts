import { createHash } from 'node:crypto';

type Fields = Record<string, unknown>;

/** Described in request-transforms.schema.json. */
export interface RequestTransforms {
  readonly renameFields?: Readonly<Record<string, string>>;
  readonly omitFields?: readonly string[];
  readonly setFields?: Readonly<Record<string, unknown>>;
  readonly stringContent?: true;
  readonly nonNullContent?: true;
  readonly toolResultNames?: true;
  readonly toolResultsAsUserMessages?: true;
  readonly assistantAfterToolResult?: true;
  readonly mergeConsecutiveMessages?: true;
  readonly toolCallIdFormat?: 'alphanumeric-9';
  readonly omitToolSchemaKeywords?: readonly string[];
}

/** The keywords whose value maps names to subschemas. Those names are not keywords. */
const SCHEMA_MAP_KEYWORDS = ['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions'];
/** The keywords whose value is a subschema or a list of them. */
const SUBSCHEMA_KEYWORDS = [
  'items',
  'prefixItems',
  'additionalProperties',
  'propertyNames',
  'contains',
  'anyOf',
  'oneOf',
  'allOf',
  'not',
  'if',
  'then',
  'else',
];
const MERGEABLE_ROLES: readonly unknown[] = ['system', 'developer', 'user', 'assistant'];
const TEXT_PART_TYPES: readonly unknown[] = ['text', 'input_text', 'output_text'];
const TEXT_SEPARATOR = '\n\n';

/**
 * Returns a copy of `request` with `transforms` applied, in the order of the statements below. `request` is the body
 * of a chat completions, Responses or Messages request.
 */
export function transformRequest(request: Readonly<Fields>, transforms: RequestTransforms): Fields {
  // Not structuredClone: agents pass objects that only their JSON form describes.
  const body = JSON.parse(JSON.stringify(request)) as Fields;
  for (const [from, to] of Object.entries(transforms.renameFields ?? {})) renameField(body, from, to);
  for (const path of transforms.omitFields ?? []) omitField(body, path.split('.'));
  for (const [path, value] of Object.entries(transforms.setFields ?? {})) setField(body, path.split('.'), value);
  for (const schema of listToolSchemas(body)) {
    for (const keyword of transforms.omitToolSchemaKeywords ?? []) delete schema[keyword];
  }
  const conversationField = ['messages', 'input'].find((field) => Array.isArray(body[field]));
  if (conversationField) body[conversationField] = transformMessages(body[conversationField] as Fields[], transforms);
  return body;
}

/** Returns the parameter schema of each tool in `request`, and all of their subschemas. */
export function listToolSchemas(request: Readonly<Fields>): Fields[] {
  const listSubschemas = (schema: Fields): Fields[] => {
    const named = SCHEMA_MAP_KEYWORDS.flatMap((keyword) => Object.values(schema[keyword] ?? {}));
    const direct = SUBSCHEMA_KEYWORDS.flatMap((keyword) => schema[keyword]);
    return [schema, ...listObjects([...named, ...direct]).flatMap(listSubschemas)];
  };
  const roots = listObjects(request.tools).map(
    (tool) => (tool.function as Fields | undefined)?.parameters ?? tool.parameters ?? tool.input_schema,
  );
  return listObjects(roots).flatMap(listSubschemas);
}

/** Returns the items of `list` that are objects, or nothing if it is not a list. */
export function listObjects(list: unknown): Fields[] {
  return Array.isArray(list) ? list.filter(isObject) : [];
}

function transformMessages(original: Fields[], transforms: RequestTransforms): Fields[] {
  let messages = original;
  if (transforms.toolCallIdFormat) for (const message of messages) reformatToolCallIds(message);
  if (transforms.toolResultNames) addToolResultNames(messages);
  if (transforms.toolResultsAsUserMessages) messages = messages.map(convertToolResult);
  if (transforms.assistantAfterToolResult) messages = insertAssistantMessages(messages);
  if (transforms.mergeConsecutiveMessages) messages = mergeConsecutiveMessages(messages);
  // A Responses item without a role, such as a function call, has no content.
  for (const message of messages.filter(({ role }) => role !== undefined)) {
    if (transforms.stringContent && isTextOnly(message.content)) message.content = joinText(message.content);
    if (transforms.nonNullContent) message.content ??= '';
  }
  return messages;
}

function renameField(body: Fields, from: string, to: string): void {
  if (!Object.hasOwn(body, from) || from === to) return;
  body[to] = body[from];
  delete body[from];
}

function omitField(parent: unknown, [segment = '', ...rest]: readonly string[]): void {
  if (segment === '*') for (const item of listObjects(parent)) omitField(item, rest);
  else if (!isObject(parent) || !Object.hasOwn(parent, segment)) return;
  else if (rest.length > 0) omitField(parent[segment], rest);
  else delete parent[segment];
}

function setField(parent: Fields, [segment = '', ...rest]: readonly string[], value: unknown): void {
  if (rest.length === 0) parent[segment] = value;
  else {
    if (!isObject(parent[segment])) parent[segment] = {};
    setField(parent[segment] as Fields, rest, value);
  }
}

/** A call and its result get the same id, because the new id is a function of the old one. */
function reformatToolCallIds(message: Fields): void {
  const reformat = (owner: Fields, field: string): void => {
    const id = owner[field];
    if (typeof id !== 'string' || /^[a-zA-Z0-9]{9}$/.test(id)) return;
    owner[field] = createHash('sha256').update(id).digest('hex').slice(0, 9);
  };
  reformat(message, 'tool_call_id');
  reformat(message, 'call_id');
  for (const call of listObjects(message.tool_calls)) reformat(call, 'id');
  for (const block of listObjects(message.content)) reformat(block, block.type === 'tool_use' ? 'id' : 'tool_use_id');
}

function addToolResultNames(messages: readonly Fields[]): void {
  const namesById = new Map<unknown, unknown>();
  for (const message of messages) {
    for (const call of listObjects(message.tool_calls))
      namesById.set(call.id, (call.function as Fields | undefined)?.name);
    if (message.role === 'tool' && namesById.has(message.tool_call_id))
      message.name ??= namesById.get(message.tool_call_id);
  }
}

function convertToolResult(message: Fields): Fields {
  if (message.role !== 'tool') return message;
  return { role: 'user', content: concatenateContent(`Result of tool call ${message.tool_call_id}:`, message.content) };
}

function insertAssistantMessages(messages: readonly Fields[]): Fields[] {
  return messages.flatMap((message, index) =>
    message.role === 'user' && messages[index - 1]?.role === 'tool'
      ? [{ role: 'assistant', content: 'I have the tool results.' }, message]
      : [message],
  );
}

function mergeConsecutiveMessages(messages: readonly Fields[]): Fields[] {
  const merged: Fields[] = [];
  for (const message of messages) {
    const previous = merged.at(-1);
    // A message with tool calls must stay directly before their results.
    if (previous && previous.role === message.role && MERGEABLE_ROLES.includes(message.role) && !previous.tool_calls) {
      Object.assign(previous, message, { content: concatenateContent(previous.content, message.content) });
    } else merged.push(message);
  }
  return merged;
}

/** Joins two strings to a string, and anything else to a list of parts. */
function concatenateContent(first: unknown, second: unknown): unknown {
  const contents = [first, second].filter(Boolean);
  if (contents.every((content) => typeof content === 'string')) return contents.join(TEXT_SEPARATOR);
  const type = contents.flatMap(listObjects).find((part) => TEXT_PART_TYPES.includes(part.type))?.type ?? 'text';
  return contents.flatMap((content) => (typeof content === 'string' ? { type, text: content } : content));
}

function isTextOnly(content: unknown): content is Fields[] {
  return Array.isArray(content) && content.every((part) => isObject(part) && TEXT_PART_TYPES.includes(part.type));
}

function joinText(parts: readonly Fields[]): string {
  return parts.map(({ text }) => text).join(TEXT_SEPARATOR);
}

function isObject(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

import type { Remedy, RemedyContext, RemedyLoss, RequestBody } from 'modelfit/package';
import { listObjects, listToolSchemas, type RequestTransforms, transformRequest } from './request-transforms.ts';

type Candidate = readonly [loss: RemedyLoss, transforms: RequestTransforms];

/** The fields that a request cannot do without, by the path of their parent. Any other field may be omitted. */
const ESSENTIAL_FIELDS: Readonly<Record<string, readonly string[]>> = {
  '': ['model', 'messages', 'input', 'system', 'instructions', 'tools', 'stream', 'previous_response_id'],
  'messages.*': ['role', 'content', 'tool_calls', 'tool_call_id'],
  'messages.*.content.*': [
    'type',
    'text',
    'id',
    'name',
    'input',
    'tool_use_id',
    'content',
    'thinking',
    'signature',
    'data',
    'source',
    'image_url',
  ],
  'input.*': ['type', 'role', 'content', 'call_id', 'name', 'arguments', 'output', 'summary'],
  'system.*': ['type', 'text'],
  'tools.*': ['type', 'function', 'name', 'description', 'parameters', 'input_schema'],
  'tools.*.function': ['name', 'description', 'parameters'],
};

/** Without these, a model no longer knows what arguments a tool takes. */
const ESSENTIAL_KEYWORDS = [
  'type',
  'properties',
  'items',
  'description',
  'required',
  'enum',
  'anyOf',
  'oneOf',
  'allOf',
  '$ref',
  '$defs',
  'definitions',
];

const REASONING_FIELD_PATTERN = /reasoning|thinking|chat_template_kwargs|output_config/;
const OUTPUT_LIMIT_FIELDS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];

/** The controls that servers require before they answer, for the APIs that have no standard one. */
const CHAT_CONTROLS: readonly Candidate[] = [
  [1, { setFields: { 'chat_template_kwargs.force_nonempty_content': true } }],
  ...['chat_template_kwargs.enable_thinking', 'chat_template_kwargs.thinking', 'enable_thinking'].flatMap(
    (path): Candidate[] => [
      [1, { setFields: { [path]: true } }],
      [3, { setFields: { [path]: false } }],
    ],
  ),
  [1, { setFields: { 'thinking.type': 'enabled' } }],
  [3, { setFields: { 'thinking.type': 'disabled' } }],
  [3, { setFields: { reasoning_effort: 'none' } }],
];

/**
 * Returns one remedy for each request transform that could apply to `context.request`, in the order in which
 * `transformRequest` applies them. The contract takes the transforms under the key `request`. List these after the
 * agent's own settings: a plugin runs last, and of two remedies with equal loss the earlier one is chosen.
 */
export function listTransformRemedies({ api, request }: RemedyContext): Remedy[] {
  const isChat = api === 'openai-completions';
  const candidates: Candidate[] = [
    ...(isChat ? listLimitRenames(request) : []),
    ...listOmissions(request, api),
    ...(isChat ? CHAT_CONTROLS : []),
    ...(api === 'anthropic-messages' ? [[3, { setFields: { 'thinking.type': 'disabled' } }] as const] : []),
    ...(api === 'openai-responses' ? [[2, { setFields: { store: true } }] as const] : []),
    [2, { setFields: { temperature: 1 } }],
    [2, { setFields: { parallel_tool_calls: false } }],
    ...listSchemaKeywords(request).map((keyword): Candidate => [2, { omitToolSchemaKeywords: [keyword] }]),
    [1, { toolCallIdFormat: 'alphanumeric-9' }],
    [1, { toolResultNames: true }],
    [2, { toolResultsAsUserMessages: true }],
    [1, { assistantAfterToolResult: true }],
    [1, { mergeConsecutiveMessages: true }],
    [1, { stringContent: true }],
    [1, { nonNullContent: true }],
  ];
  return candidates.map(([loss, transforms]) => ({
    input: { request: transforms },
    loss,
    transformRequest: (body) => transformRequest(body, transforms),
  }));
}

function listLimitRenames(request: RequestBody): Candidate[] {
  if ('max_tokens' in request) return [[0, { renameFields: { max_tokens: 'max_completion_tokens' } }]];
  return 'max_completion_tokens' in request ? [[0, { renameFields: { max_completion_tokens: 'max_tokens' } }]] : [];
}

function listOmissions(request: RequestBody, api: string): Candidate[] {
  const paths = Object.entries(ESSENTIAL_FIELDS).flatMap(([parentPath, essential]) =>
    findObjects(request, parentPath)
      .flatMap((parent) => Object.keys(parent))
      .filter((field) => !essential.includes(field) && /^[a-z][a-z0-9_]*$/.test(field))
      .map((field) => (parentPath ? `${parentPath}.${field}` : field)),
  );
  return [...new Set(paths)]
    .filter((path) => !(api === 'anthropic-messages' && path === 'max_tokens'))
    .map((path) => [
      REASONING_FIELD_PATTERN.test(path) || OUTPUT_LIMIT_FIELDS.includes(path) ? 3 : 2,
      { omitFields: [path] },
    ]);
}

function listSchemaKeywords(request: RequestBody): string[] {
  const keywords = new Set(listToolSchemas(request).flatMap((schema) => Object.keys(schema)));
  return [...keywords].filter((keyword) => !ESSENTIAL_KEYWORDS.includes(keyword) && /^\$?[a-zA-Z]+$/.test(keyword));
}

/** Returns the objects at the dotted `path` of `request`. */
function findObjects(request: RequestBody, path: string): RequestBody[] {
  const segments = path ? path.split('.') : [];
  const values = segments.reduce<unknown[]>(
    (parents, segment) =>
      segment === '*' ? parents.flatMap(listObjects) : listObjects(parents).map((parent) => parent[segment]),
    [request],
  );
  return listObjects(values);
}

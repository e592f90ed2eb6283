import type { SchemaError, Validator } from '../contract/validator.ts';
import { type DocumentPath, findClosestName, type PathDiagnostic, suggestName } from './diagnostics.ts';
import { isSecretKey, quote } from './secrets.ts';

/** Keywords that only report that a subschema failed. The subschema's own errors are more specific. */
const WRAPPER_KEYWORDS = new Set(['anyOf', 'oneOf', 'if', 'propertyNames']);

const TYPE_NAMES: Readonly<Record<string, string>> = {
  string: 'text',
  integer: 'a whole number',
  number: 'a number',
  boolean: 'true or false',
  object: 'a mapping',
  array: 'a list',
  null: 'null',
};

/** Validates `value` and returns a diagnostic for each error. `base` is the path of `value` in its document. */
export function validateSchema(
  value: unknown,
  validate: Validator<unknown>,
  base: DocumentPath = [],
): PathDiagnostic[] {
  if (validate(value)) return [];
  const errors = validate.errors ?? [];
  const specific = errors.filter((error) => !WRAPPER_KEYWORDS.has(error.keyword) && !isNullAlternative(error));
  // A misspelt key is one mistake, though it makes one key unknown and another missing.
  const intended = new Set(
    specific.map((error) => `${error.instancePath}/${findClosestName(getUnknownKey(error), getKnownKeys(error))}`),
  );
  const diagnostics = (specific.length > 0 ? specific : errors)
    .filter(
      (error) => error.keyword !== 'required' || !intended.has(`${error.instancePath}/${error.params.missingProperty}`),
    )
    .map((error) => diagnoseSchemaError(error, [...base, ...getErrorPath(error)]));
  return [
    ...new Map(diagnostics.map((diagnostic) => [`${diagnostic.path}\n${diagnostic.message}`, diagnostic])).values(),
  ];
}

function diagnoseSchemaError(error: SchemaError, path: DocumentPath): PathDiagnostic {
  if (error.keyword === 'additionalProperties') {
    const key = getUnknownKey(error);
    const hint = suggestName(key, getKnownKeys(error));
    return { path: [...path, key], atKey: true, code: 'schema', message: `unknown key ${quote(key)}`, hint };
  }
  if (error.keyword === 'required') {
    return { path, code: 'schema', message: `the key "${error.params.missingProperty}" is missing` };
  }
  const actual = path.some((key) => isSecretKey(String(key))) ? 'another value' : describeValue(error.data);
  const hint = getHint(error);
  return {
    path: error.propertyName === undefined ? path : [...path, error.propertyName],
    atKey: error.propertyName !== undefined,
    code: 'schema',
    message: `${getFieldName(path)}: expected ${describeExpectation(error)}, got ${actual}`,
    ...(hint && { hint }),
  };
}

function describeExpectation({ keyword, params, parentSchema, message }: SchemaError): string {
  switch (keyword) {
    case 'type':
      return [params.type]
        .flat()
        .map((type) => TYPE_NAMES[String(type)])
        .join(' or ');
    case 'const':
      return JSON.stringify(params.allowedValue);
    case 'enum':
      return `one of ${(params.allowedValues as unknown[]).map((value) => JSON.stringify(value)).join(', ')}`;
    case 'pattern':
      return String(parentSchema?.description ?? `text that matches ${params.pattern}`);
    case 'minItems':
    case 'maxItems':
      return `a list of at ${keyword === 'minItems' ? 'least' : 'most'} ${params.limit}`;
    case 'minLength':
    case 'maxLength':
      return `at ${keyword === 'minLength' ? 'least' : 'most'} ${params.limit} characters`;
    case 'uniqueItems':
      return `no repeats (items ${[params.i, params.j]
        .map((index) => Number(index) + 1)
        .sort()
        .join(' and ')} are equal)`;
    case 'minimum':
    case 'maximum':
    case 'exclusiveMinimum':
    case 'exclusiveMaximum':
      return `a number ${params.comparison} ${params.limit}`;
    default:
      return `a value that ${message?.replace(/^must NOT/, 'does not').replace(/^must/, 'will')}`;
  }
}

function getHint({ keyword, params, data }: SchemaError): string | undefined {
  if (keyword === 'type' && params.type === 'string' && (typeof data === 'number' || typeof data === 'boolean')) {
    return 'put it in quotes: without them YAML reads 1.10 as the number 1.1';
  }
  if (keyword === 'type' && params.type === 'array' && typeof data === 'string')
    return 'write a list of one as [value]';
  if (keyword !== 'enum' || typeof data !== 'string') return undefined;
  const intended = findClosestName(data, (params.allowedValues as unknown[]).map(String));
  return intended && `did you mean "${intended}"?`;
}

function describeValue(value: unknown): string {
  if (typeof value === 'string') return quote(value);
  if (Array.isArray(value)) return `a list of ${value.length}`;
  if (value === null || value === undefined) return 'nothing';
  // A number is not shown, as it may no longer read as it was typed.
  return typeof value === 'boolean' ? String(value) : (TYPE_NAMES[typeof value] ?? 'a value');
}

function getFieldName(path: DocumentPath): string {
  const key = path.findLast((segment) => !/^\d+$/.test(String(segment)));
  return key === undefined ? 'the document' : quote(String(key)).replace(/^"(.*)"$/, '$1');
}

function getErrorPath({ instancePath }: SchemaError): DocumentPath {
  return instancePath
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function isNullAlternative({ keyword, params, schemaPath }: SchemaError): boolean {
  return keyword === 'type' && params.type === 'null' && /(any|one)Of/.test(schemaPath);
}

function getUnknownKey({ params }: SchemaError): string {
  return String(params.additionalProperty ?? '');
}

function getKnownKeys({ keyword, parentSchema }: SchemaError): string[] {
  return keyword === 'additionalProperties' ? Object.keys(parentSchema?.properties ?? {}) : [];
}

/** The characters that `escapeControlCharacters` escapes, except for tabs and line feeds. */
const UNSAFE_CHARACTER = /[^\P{Cc}\t\n]|[\p{Bidi_Control}\p{Zl}\p{Zp}\p{Cs}]/u;

/** Calls `visit` for a value and all that it holds. `path` is reused between calls: copy it to keep it. */
export function walkData(root: unknown, visit: (value: unknown, path: DocumentPath) => void): void {
  const path: (string | number)[] = [];
  const walk = (value: unknown): void => {
    visit(value, path);
    if (typeof value !== 'object' || value === null) return;
    const keys: Iterable<string | number> = Array.isArray(value) ? value.keys() : Object.keys(value);
    for (const key of keys) {
      path.push(key);
      walk((value as Record<string | number, unknown>)[key]);
      path.pop();
    }
  };
  walk(root);
}

/** Reports invisible characters in `document`, and numbers that JSON cannot represent exactly. */
export function validatePlainData(document: unknown): PathDiagnostic[] {
  const diagnostics: PathDiagnostic[] = [];
  walkData(document, (value, path) => {
    const key = path.at(-1);
    if (typeof key === 'string' && UNSAFE_CHARACTER.test(key))
      diagnostics.push({ ...diagnoseUnsafeCharacter(key, path), atKey: true });
    if (typeof value === 'string') {
      if (UNSAFE_CHARACTER.test(value)) diagnostics.push(diagnoseUnsafeCharacter(value, path));
    } else if (typeof value === 'number') {
      if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return;
      diagnostics.push({ path: [...path], code: 'schema', message: 'expected a number that JSON holds exactly' });
    }
  });
  return diagnostics;
}

function diagnoseUnsafeCharacter(text: string, path: DocumentPath): PathDiagnostic {
  const codePoint = UNSAFE_CHARACTER.exec(text)?.[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  return {
    path: [...path],
    code: 'unsafe-character',
    message: `the text holds the control or bidirectional character U+${codePoint}`,
    hint: 'remove it: it can hide or reorder what a reviewer sees',
  };
}

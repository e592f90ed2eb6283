import { isMapping } from '../../../runtime/util/data.ts';
import { parseJson } from '../protocols/wire-values.ts';

/** What an error response states, whatever its shape. All of it is untrusted text. */
export interface ErrorDetails {
  readonly messages: string[];
  /** Machine-readable codes, such as `model_not_found`. */
  readonly labels: string[];
  /** The values of properties that name a request field, such as `param`. */
  readonly parameters: string[];
  /** The HTTP statuses that the body states, outermost first. A gateway states that of its provider. */
  readonly statuses: number[];
}

const MAX_DEPTH = 12;
/** The properties that hold a message or another error. Others, such as `input`, may echo the request. */
const MESSAGE_KEYS =
  /^(errors?|message|msg|details?|description|error_?(message|description)|title|metadata|raw|fieldViolations)$/i;
const LABEL_KEYS = /^(code|type|status|status_?code|reason)$/i;
const PARAMETER_KEYS = /^(param|field)$/;
/** One Pydantic error as Python prints it, which vLLM and other FastAPI servers put in a message. */
const PYTHON_ERROR_PATTERN = /'loc': [([]([^)\]]{0,500})[)\]], 'msg': (?:'([^']{0,500})'|"([^"]{0,500})")/g;

/** Reads an error from `body`: an object, an array, plain text, an HTML page, or JSON nested in any of their strings. */
export function readErrorDetails(body: unknown): ErrorDetails {
  const details: ErrorDetails = { messages: [], labels: [], parameters: [], statuses: [] };
  collectDetails(body, details, 0);
  return details;
}

/** Whether `text` is an HTML page. */
export function isHtml(text: string): boolean {
  return /^\s*<(!doctype html|html)/i.test(text);
}

function collectDetails(value: unknown, details: ErrorDetails, depth: number): void {
  if (depth > MAX_DEPTH) return;
  if (typeof value === 'string') collectFromText(value, details, depth);
  if (Array.isArray(value)) for (const item of value) collectDetails(item, details, depth + 1);
  if (!isMapping(value)) return;
  if (Array.isArray(value.loc) && typeof value.msg === 'string') {
    addLocatedMessage(value.loc, value.msg, details);
    return;
  }
  for (const [key, child] of Object.entries(value)) {
    if (MESSAGE_KEYS.test(key)) collectDetails(child, details, depth + 1);
    if (typeof child !== 'string' && typeof child !== 'number') continue;
    if (PARAMETER_KEYS.test(key)) details.parameters.push(String(child));
    if (!LABEL_KEYS.test(key)) continue;
    if (/^[45]\d\d$/.test(String(child))) details.statuses.push(Number(child));
    else details.labels.push(String(child));
  }
}

function collectFromText(text: string, details: ErrorDetails, depth: number): void {
  if (isHtml(text)) {
    details.messages.push(/<title>([^<]{0,500})/i.exec(text)?.[1] ?? '');
    return;
  }
  const start = text.search(/\{\s*"|\[\s*\{\s*"/);
  const end = text.lastIndexOf(text[start] === '[' ? ']' : '}') + 1;
  const nested = start < 0 ? undefined : parseJson(text.slice(start, end));
  const pythonErrors = nested === undefined ? [...text.matchAll(PYTHON_ERROR_PATTERN)] : [];
  for (const [, location = '', singleQuoted, doubleQuoted = ''] of pythonErrors) {
    addLocatedMessage(location.match(/[\w$-]+/g) ?? [], singleQuoted ?? doubleQuoted, details);
  }
  if (pythonErrors.length > 0) return;
  details.messages.push(nested === undefined ? text : text.slice(0, start));
  collectDetails(nested, details, depth + 1);
  if (nested !== undefined) details.messages.push(text.slice(end));
}

function addLocatedMessage(location: readonly unknown[], message: string, details: ErrorDetails): void {
  const path = location.filter((key) => key !== 'body' && typeof key !== 'object').join('.');
  details.parameters.push(path);
  details.messages.push(path ? `${path}: ${message}` : message);
}

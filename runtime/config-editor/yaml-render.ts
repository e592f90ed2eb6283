import { isScalar, type ParsedNode } from 'yaml';
import { type FormatStyle, quoteString, renderValue } from './render.ts';
import { type Entry, listEntries, SourceLiteral } from './source-value.ts';

/** The booleans of YAML 1.1 that YAML 1.2 lacks. Each pair is false, then true. */
const WORD_BOOLEANS = ['no yes', 'No Yes', 'NO YES', 'off on', 'Off On', 'OFF ON'].map((pair) => pair.split(' '));

// A string is written unquoted only if both YAML 1.1 and 1.2 read it as that string.
const RESERVED_WORD = /^(?:y|n|yes|no|on|off|true|false|null|e[-+]?\d+)$/i;
const PLAIN_IN_FLOW = /^[A-Za-z_/][\w./@+-]*$/;
const PLAIN_IN_BLOCK = /^[A-Za-z_/](?:[\w./@+-]|[: ](?=[\w/]))*$/;

const LITERAL_IN_FLOW = /^(?:!\S* )?(?:["'].*|[^\n,[\]{}?]+)$/;
const LITERAL_IN_BLOCK = /^.+$/;

/** The key that a source value had, where that key was unquoted. */
const unquotedKeys = new WeakMap<object, string>();

export const FLOW_STYLE: FormatStyle = createStyle(PLAIN_IN_FLOW, LITERAL_IN_FLOW);
const BLOCK_STYLE = createStyle(PLAIN_IN_BLOCK, LITERAL_IN_BLOCK);

/** Records that the key `name` of `value` was unquoted. Quoting it in a copy would turn `123` or `on` into a string. */
export function markUnquotedKey(name: string, value: object): void {
  if (/^[-+]?\w[\w.+-]*$/.test(name)) unquotedKeys.set(value, name);
}

/** Returns the boolean that `word` stands for in YAML 1.1 only, or undefined. */
export function parseWordBoolean(word: string): boolean | undefined {
  const pair = findBooleanPair(word);
  return pair && pair[1] === word;
}

/** Renders `value` on one line in the style of `previous`, so that restoring the previous value restores its text. */
export function renderInStyleOf(previous: ParsedNode | null, value: unknown): string {
  if (value instanceof SourceLiteral) return value.text;
  const defaultText = renderValue(value, BLOCK_STYLE);
  if (!isScalar(previous)) return defaultText;
  if (typeof value === 'boolean' && previous.type === 'PLAIN') {
    return findBooleanPair(previous.source)?.[Number(value)] ?? defaultText;
  }
  if (typeof value !== 'string') return defaultText;
  if (previous.type === 'QUOTE_SINGLE') return quoteString(value, "'");
  const isQuotedByChoice =
    previous.type === 'QUOTE_DOUBLE' && BLOCK_STYLE.renderScalar(previous.value) === previous.value;
  return isQuotedByChoice ? quoteString(value) : defaultText;
}

/** Renders `entries` of a mapping or list in block style. */
export function renderBlockEntries(entries: readonly Entry[]): string[] {
  return entries.flatMap(([key, value]) =>
    renderBlockValue(typeof key === 'string' ? BLOCK_STYLE.renderKey(key, value).trimEnd() : '-', value),
  );
}

/** Renders `value` in block style after `prefix`, which ends with a colon or is a dash. */
export function renderBlockValue(prefix: string, value: unknown): string[] {
  const indent = (line: string): string => line && `  ${line}`;
  const entries = listEntries(value);
  if (entries.length === 0) {
    const text = value instanceof SourceLiteral ? value.text : renderValue(value, BLOCK_STYLE);
    const [firstLine, ...body] = text.split('\n');
    return [firstLine ? `${prefix} ${firstLine}` : prefix, ...body.map(indent)];
  }
  const lines = renderBlockEntries(entries).map(indent);
  return prefix === '-' ? lines.with(0, `-${lines[0]?.slice(1)}`) : [prefix, ...lines];
}

function createStyle(plainPattern: RegExp, literalPattern: RegExp): FormatStyle {
  const renderScalar = (value: unknown): string => {
    if (typeof value === 'string') {
      return plainPattern.test(value) && !RESERVED_WORD.test(value) ? value : quoteString(value);
    }
    // YAML 1.1 accepts an exponent only after a decimal point.
    return String(value)
      .replace(/^(-?\d+)e/, '$1.0e')
      .replace('Infinity', '.inf')
      .replace('NaN', '.nan');
  };
  return {
    renderScalar,
    renderKey: (name, value) => `${unquotedKeys.get(Object(value)) === name ? name : renderScalar(name)}: `,
    acceptsLiteral: (text) => literalPattern.test(text),
  };
}

function findBooleanPair(word: string): string[] | undefined {
  return WORD_BOOLEANS.find((pair) => pair.includes(word));
}

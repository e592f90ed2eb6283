import { escapeControlCharacters } from '../util/text.ts';
import { type Entry, isSourceCollection, isSourceMapping, listEntries, SourceLiteral } from './source-value.ts';

/** How one format writes values between brackets. */
export interface FormatStyle {
  /** Renders the key `name` of `value`, with the separator that follows it. */
  renderKey(name: string, value: unknown): string;
  renderScalar(value: unknown): string;
  /** Returns whether the source `text` of a literal is valid in this style. Default: always. */
  acceptsLiteral?(text: string): boolean;
  /** One level of indentation. Without it, a collection always takes one line. */
  readonly indentUnit?: string;
}

/** Renders the source value `value` on one line, or on several if `indent`, that of its first line, is given. */
export function renderValue(value: unknown, style: FormatStyle, indent?: string): string {
  if (value instanceof SourceLiteral) {
    return (style.acceptsLiteral?.(value.text) ?? true) ? value.text : style.renderScalar(value.value);
  }
  if (!isSourceCollection(value)) return style.renderScalar(value);
  const isList = Array.isArray(value);
  const isMultiline = indent !== undefined && style.indentUnit && (!isList || value.some(isSourceCollection));
  const innerIndent = isMultiline ? indent + style.indentUnit : undefined;
  const items = listEntries(value).map((entry) => renderEntry(entry, style, innerIndent));
  const [open, close] = isList ? '[]' : '{}';
  if (isMultiline && items.length > 0) {
    return `${open}\n${innerIndent}${items.join(`,\n${innerIndent}`)}\n${indent}${close}`;
  }
  const padding = isSourceMapping(value) && items.length > 0 ? ' ' : '';
  return `${open}${padding}${items.join(', ')}${padding}${close}`;
}

/** Renders a mapping's key and value, or a list's item if the key is a number. */
export function renderEntry([key, value]: Entry, style: FormatStyle, indent?: string): string {
  return (typeof key === 'string' ? style.renderKey(key, value) : '') + renderValue(value, style, indent);
}

/** Quotes `text` so that JSON, TOML and YAML read it alike. A `preferredQuote` of `'` applies if nothing needs escaping. */
export function quoteString(text: string, preferredQuote?: string): string {
  const escaped = escapeControlCharacters(JSON.stringify(text)).replace(/[\uFEFF\uFFFE\uFFFF]/g, escapeUnicode);
  return preferredQuote === "'" && !/['\\]/.test(escaped) ? `'${text}'` : escaped;
}

function escapeUnicode(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16)}`;
}

import { type Alias, isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { MAX_SOURCE_BYTES } from '../contract/limits.ts';
import { quote } from '../documents/secrets.ts';
import { quoteString } from './render.ts';
import { isSourceMapping, SourceLiteral } from './source-value.ts';
import { ConfigError } from './syntax.ts';
import type { YamlVersion } from './yaml-parse.ts';
import { markUnquotedKey, parseWordBoolean } from './yaml-render.ts';

/** The most values that aliases may expand to: as many as the largest accepted file can spell out. */
const MAX_EXPANDED_VALUES = MAX_SOURCE_BYTES / 2;

const INTEGER_1_1 = /^[-+]?(?:0b[01_]+|0[0-7_]*|0x[\da-fA-F_]+|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT_1_1 = /^(?:(?:[-+]?\d[\d_]*\.|\.\d)[\d_]*(?:[eE][-+]\d+)?|[-+]?\d[\d_]*(?::[0-5]?\d)+\.[\d_]*)$/;
const NON_FINITE = /^[-+]?\.(?:inf|nan)$/i;

/** Converts a YAML syntax tree to a source value. The library's conversion takes quadratic time in the aliases. */
export class YamlSourceBuilder {
  readonly #text: string;
  readonly #version: YamlVersion;
  /** An anchor maps to undefined while its node is being built. */
  readonly #anchors = new Map<string, { value: unknown; valueCount: number } | undefined>();
  #valueCount = 0;

  constructor(text: string, version: YamlVersion) {
    this.#text = text;
    this.#version = version;
  }

  buildValue(node: ParsedNode | null): unknown {
    if (!node) return new SourceLiteral(null, '');
    if (isAlias(node)) return this.#resolveAlias(node);
    const initialCount = this.#valueCount++;
    if (node.anchor) this.#anchors.set(node.anchor, undefined);
    let value: unknown;
    if (isScalar(node)) value = new SourceLiteral(this.#resolveScalar(node), getPortableText(this.#text, node));
    else value = isMap(node) ? this.#buildMapping(node) : node.items.map((item) => this.buildValue(item));
    if (node.anchor) this.#anchors.set(node.anchor, { value, valueCount: this.#valueCount - initialCount });
    return value;
  }

  #resolveAlias({ source, range }: Alias.Parsed): unknown {
    if (!this.#anchors.has(source)) throw new ConfigError('syntax', 'not valid YAML: an alias has no anchor', range[0]);
    const anchored = this.#anchors.get(source);
    // An alias inside its own anchor nests without end.
    if (!anchored) throw new RangeError();
    this.#valueCount += anchored.valueCount;
    if (this.#valueCount <= MAX_EXPANDED_VALUES) return anchored.value;
    throw new ConfigError('limit-exceeded', `aliases expand to more than ${MAX_EXPANDED_VALUES} values`, range[0]);
  }

  /** Explicit keys override merged ones. Under 1.1 the last of two equal keys counts; under 1.2 they are an error. */
  #buildMapping({ items }: YAMLMap.Parsed): unknown {
    const mergedMappings: unknown[][] = [];
    const entries = new Map<string, unknown>();
    for (const { key, value: valueNode } of items) {
      const keyValue = this.buildValue(key);
      const value = this.buildValue(valueNode);
      if (!(keyValue instanceof SourceLiteral)) {
        throw new ConfigError('syntax', 'not valid YAML: expected a scalar as a key', key.range[0]);
      }
      const name = isScalar(key) ? key.source : String(keyValue.value);
      if (keyValue.text === '<<') {
        const mappings = Array.isArray(value) ? value.toReversed() : [value];
        if (mappings.every(isSourceMapping)) mergedMappings.push(mappings);
        else throw new ConfigError('syntax', 'not valid YAML: expected a mapping after a merge key', key.range[0]);
      } else if (entries.has(name) && this.#version === '1.2') {
        throw new ConfigError('duplicate-key', `the key ${quote(name)} is set twice`, key.range[0], 'remove one');
      } else {
        if (keyValue.text === name) markUnquotedKey(name, value as object);
        entries.set(name, value);
      }
    }
    return Object.fromEntries([
      ...mergedMappings.flat().flatMap((mapping) => Object.entries(Object(mapping))),
      ...entries,
    ]);
  }

  /** A date is its text under both versions. */
  #resolveScalar({ type, tag, source, value }: Scalar.Parsed): unknown {
    const coreValue = typeof value === 'object' && value !== null ? source : value;
    if (type !== 'PLAIN' || tag) return coreValue;
    const wordBoolean = parseWordBoolean(source);
    if (wordBoolean !== undefined || this.#version === '1.2') return wordBoolean ?? coreValue;
    if (INTEGER_1_1.test(source) || FLOAT_1_1.test(source)) return parseNumber11(source);
    return typeof coreValue === 'number' && !NON_FINITE.test(source) ? source : coreValue;
  }
}

/** YAML 1.1 has `_` separators, octal with a leading 0, and base 60 with colons. */
function parseNumber11(source: string): number {
  const digits = source.replace(/^[-+]|_/g, '').replace(/^0(?=\d+$)/, '0o');
  const magnitude = digits.split(':').reduce((total, part) => total * 60 + Number(part), 0);
  return source.startsWith('-') ? -magnitude : magnitude;
}

/** Returns the text of `scalar` with its tag, in a form that does not depend on its indentation. */
function getPortableText(text: string, scalar: Scalar.Parsed): string {
  const tag = scalar.tag ? `${scalar.tag.replace('tag:yaml.org,2002:', '!!')} ` : '';
  const [firstLine = '', ...body] = text.slice(scalar.range[0], scalar.range[1]).trimEnd().split(/\r?\n/);
  if (body.length === 0 && !scalar.type?.startsWith('BLOCK')) return tag + firstLine;
  const header = /^[|>]-?(?=\s|$)/.exec(firstLine)?.[0];
  const indentWidth = body.find((line) => line.trim() !== '')?.search(/[^ ]/);
  const isPortable = header && indentWidth !== undefined && !/[ \t]\n*$/.test(scalar.source);
  if (!isPortable) return tag + quoteString(scalar.source);
  return [tag + header, ...body.map((line) => line.slice(indentWidth))].join('\n');
}

import { isMapping, type Mapping } from '../util/data.ts';

/**
 * A scalar with the text that represents it in a file. Parsing loses information (`1.0`, a 19-digit integer, a date,
 * the quotes of a string), so a copy of a value writes `text`. A "source value" is data whose scalars may be literals.
 */
export class SourceLiteral {
  readonly value: unknown;
  readonly text: string;

  constructor(value: unknown, text: string) {
    this.value = value;
    this.text = text;
  }
}

export type Entry = readonly [key: string | number, value: unknown];

export function isSourceMapping(value: unknown): value is Mapping {
  return isMapping(value) && !(value instanceof SourceLiteral);
}

export function isSourceCollection(value: unknown): value is object {
  return Array.isArray(value) || isSourceMapping(value);
}

/** Returns the entries of a mapping or list, and none for a scalar. */
export function listEntries(value: unknown): Entry[] {
  if (Array.isArray(value)) return [...value.entries()];
  return isSourceMapping(value) ? Object.entries(value) : [];
}

/** Returns the source value `value` as plain data. Negative zero becomes 0, as it does in a JSON record. */
export function toPlainValue(value: unknown): unknown {
  return mapScalars(value, (scalar) => {
    const plain = scalar instanceof SourceLiteral ? scalar.value : scalar;
    return plain === 0 ? 0 : plain;
  });
}

/** Converts the source value `value` to data that survives `JSON.stringify`. Each scalar becomes one string. */
export function encodeSourceValue(value: unknown): unknown {
  return mapScalars(value, (scalar) => {
    const plain = toPlainValue(scalar);
    const text = scalar instanceof SourceLiteral ? scalar.text : undefined;
    // JSON has no infinity and no NaN.
    return JSON.stringify(typeof plain === 'number' ? { text, number: String(plain) } : { text, value: plain });
  });
}

/** The inverse of `encodeSourceValue`. */
export function decodeSourceValue(encoded: unknown): unknown {
  return mapScalars(encoded, (scalar) => {
    const { text, number, value } = JSON.parse(String(scalar)) as { text?: string; number?: string; value?: unknown };
    const plain = number === undefined ? value : Number(number);
    return text === undefined ? plain : new SourceLiteral(plain, text);
  });
}

function mapScalars(value: unknown, convert: (scalar: unknown) => unknown): unknown {
  if (Array.isArray(value)) return value.map((item) => mapScalars(item, convert));
  if (!isSourceMapping(value)) return convert(value);
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, mapScalars(child, convert)]));
}

import { CORE_SCHEMA, constructFromEvents, EVENT_ID, type Event, parseEvents, YAMLException } from 'js-yaml';
import { stripComments } from 'jsonc-parser';
import { MAX_LIST_LENGTH, MAX_NESTING } from '../contract/limits.ts';
import {
  createFileError,
  createPositionFinder,
  type Diagnostic,
  DiagnosticsError,
  type PathDiagnostic,
} from './diagnostics.ts';
import { buildOutline, findOffset } from './outline.ts';
import { isSafeToEcho, isSecretKey, quote } from './secrets.ts';

/** The text of one YAML or JSON file, with the name that diagnostics show. */
export interface SourceText {
  readonly file: string;
  readonly text: string;
}

const JSON_FILE_PATTERN = /\.json[c5]?$/i;

/** Parses plain data: one document, with no anchors, tags or repeated keys. */
export function parseDocument(source: SourceText): unknown {
  return (JSON_FILE_PATTERN.test(source.file) ? parseStrictJson(source.text) : undefined) ?? parseYaml(source);
}

/**
 * Returns the value of `text` if it is JSON within the limits and repeats no key. Any other text goes to the YAML parser,
 * which is ten times slower, but accepts comments and trailing commas and locates an error.
 */
function parseStrictJson(text: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    return undefined;
  }
  // Outside its strings, JSON has one colon for each key.
  const writtenKeyCount = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[^":]+/g, '').length;
  return countKeys(value, 0) === writtenKeyCount ? value : undefined;
}

/** Returns the number of keys in `value` and its descendants, or NaN past the limit of nesting or of list length. */
function countKeys(value: unknown, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  const children = Object.values(value);
  if (depth >= MAX_NESTING || children.length > MAX_LIST_LENGTH) return Number.NaN;
  return children.reduce(
    (sum: number, child) => sum + countKeys(child, depth + 1),
    Array.isArray(value) ? 0 : children.length,
  );
}

function parseYaml(source: SourceText): unknown {
  const text = toYaml(source);
  let events: Event[] = [];
  try {
    events = parseYamlEvents(text);
    assertPlainYaml(source, events);
    if (events.length > MAX_LIST_LENGTH) assertListLengths(source, events);
    return constructFromEvents(events, { source: text, schema: CORE_SCHEMA })[0];
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const repeated = events.length > 0 ? diagnoseRepeatedKeys(source, events) : [];
    throw new DiagnosticsError(repeated.length > 0 ? repeated : [diagnoseSyntaxError(source, error)]);
  }
}

/** Converts the data path of each diagnostic to a line and column. `parseDocument` must have accepted `source`. */
export function locateDiagnostics(source: SourceText, diagnostics: readonly PathDiagnostic[]): Diagnostic[] {
  if (diagnostics.length === 0) return [];
  const text = toYaml(source);
  const { root } = buildOutline(text, parseYamlEvents(text));
  const findPosition = createPositionFinder(source.file, source.text);
  const located = diagnostics.map((diagnostic) => ({
    finding: diagnostic,
    ...findPosition(findOffset(root, diagnostic.path, !!diagnostic.atKey)),
  }));
  const concealedLines = new Set(
    located.filter(({ finding: diagnostic }) => isSensitive(diagnostic)).map(({ line }) => line),
  );
  return located.map(({ finding: { code, message, hint }, source: line, ...position }) => ({
    ...position,
    code,
    message,
    ...(hint && { hint }),
    ...(line && !concealedLines.has(position.line) && { source: line }),
  }));
}

function isSensitive({ conceal, path }: PathDiagnostic): boolean {
  return conceal === true || path.some((segment) => isSecretKey(String(segment)));
}

function toYaml({ file, text }: SourceText): string {
  // Comments are replaced with spaces, which preserves offsets.
  return JSON_FILE_PATTERN.test(file) && /\/[/*]/.test(text) ? stripComments(text, ' ') : text;
}

function parseYamlEvents(text: string): Event[] {
  return parseEvents(text, { maxDepth: MAX_NESTING + 2 });
}

function assertPlainYaml(source: SourceText, events: readonly Event[]): void {
  const features: [offset: number, feature: string][] = [];
  let documents = 0;
  events.forEach((event, index) => {
    if (event.type === EVENT_ID.POP) return;
    if (event.type === EVENT_ID.DOCUMENT) {
      const first = events[index + 1];
      if (first?.type === EVENT_ID.SCALAR && first.valueStart < 0 && documents > 0) return;
      if (++documents > 1)
        features.push([first && 'start' in first ? first.start : source.text.length, 'a second document']);
    } else if (event.anchorStart >= 0) {
      features.push([event.anchorStart - 1, event.type === EVENT_ID.ALIAS ? 'an alias' : 'an anchor']);
    } else if ('tagStart' in event && event.tagStart >= 0) features.push([event.tagStart, 'a tag']);
  });
  if (documents === 0) throw createFileError(source.file, 'syntax', 'the file holds no document');
  if (features.length === 0) return;
  const findPosition = createPositionFinder(source.file, source.text);
  throw new DiagnosticsError(
    features.map(([offset, feature]) => ({
      ...findPosition(offset),
      code: 'yaml-feature',
      message: `expected plain data, got ${feature}`,
      hint: 'a file holds one document with every value written out; quote text that starts with &, * or !',
    })),
  );
}

/** Counts list items in the event stream, so that an oversized list is rejected before it is built or validated. */
function assertListLengths({ file, text }: SourceText, events: readonly Event[]): void {
  const openNodes: { event: Event; items: number }[] = [];
  for (const event of events) {
    const parent = openNodes.at(-1);
    if (event.type === EVENT_ID.POP) openNodes.pop();
    else if (parent?.event.type === EVENT_ID.SEQUENCE && ++parent.items > MAX_LIST_LENGTH) {
      const message = `the list has more than the limit of ${MAX_LIST_LENGTH} items`;
      throw new DiagnosticsError([
        { ...createPositionFinder(file, text)(parent.event.start), code: 'limit-exceeded', message },
      ]);
    } else if (event.type !== EVENT_ID.SCALAR) openNodes.push({ event, items: 0 });
  }
}

function diagnoseRepeatedKeys(source: SourceText, events: readonly Event[]): Diagnostic[] {
  const findPosition = createPositionFinder(source.file, source.text);
  return buildOutline(toYaml(source), events).repeatedKeys.map(({ key, offset, firstOffset }) => ({
    ...findPosition(offset),
    code: 'duplicate-key',
    message: `the key ${quote(key)} is already set at ${source.file}:${findPosition(firstOffset).line}`,
    hint: 'keep one of the two',
  }));
}

function diagnoseSyntaxError({ file, text }: SourceText, { reason, mark }: YAMLException): Diagnostic {
  const invisible = /[:-]\u00a0|^ *\u00a0/m.exec(text);
  if (invisible) {
    const message = 'expected a plain space, got a no-break space (U+00A0), as pasting from a web page leaves';
    return { ...createPositionFinder(file, text)(invisible.index + invisible[0].length - 1), code: 'syntax', message };
  }
  const position = createPositionFinder(file, text)(Math.min(mark?.position ?? 0, text.length));
  if (/nesting|maxDepth/i.test(reason)) {
    return {
      ...position,
      code: 'limit-exceeded',
      message: `nesting is deeper than the limit of ${MAX_NESTING} levels`,
    };
  }
  return { ...position, code: 'syntax', message: isSafeToEcho(reason) ? reason : 'the line is not well-formed' };
}

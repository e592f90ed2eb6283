import { Composer, CST, type Document, Lexer, Parser } from 'yaml';
import type { Span } from './splice.ts';
import { ConfigError } from './syntax.ts';

/** `1.1` is YAML as PyYAML reads it. `1.2` also takes `yes`, `no`, `on` and `off` as booleans. */
export type YamlVersion = '1.1' | '1.2';

/** The private members of the library's lexer that enforce the indentation of continuation lines. */
interface LexerInternals {
  indentNext: number;
  parseFlowCollection(): Generator<string, unknown>;
  parseQuotedScalar(): Generator<string, unknown>;
}

/** Parses `text` as one YAML document. Returns its syntax tree and the spans of its comments. */
export function parseYaml(text: string, version: YamlVersion): { document: Document.Parsed; comments: Span[] } {
  const lexemes = [...createLexer(version).lex(text)];
  const parser = new Parser();
  const tokens = [...lexemes.flatMap((lexeme) => [...parser.next(lexeme)]), ...parser.end()];
  // The library's check for unique keys takes quadratic time.
  const composer = new Composer({ keepSourceTokens: true, resolveKnownTags: false, schema: 'core', uniqueKeys: false });
  const [document, secondDocument] = composer.compose(tokens, true, text.length);
  if (!document || secondDocument) {
    throw new ConfigError('syntax', 'not valid YAML: expected one document', secondDocument?.range[0] ?? 0);
  }
  // PyYAML accepts a comment directly after a closing quote or bracket.
  const error = document.errors.find(({ message }) => version === '1.2' || !message.startsWith('Comments must be'));
  if (!error) return { document, comments: findComments(lexemes) };
  if (error.code === 'RESOURCE_EXHAUSTION') throw new RangeError(error.code);
  // The message may quote the file, which may contain a secret.
  throw new ConfigError('syntax', `not valid YAML: ${error.code.toLowerCase().replaceAll('_', ' ')}`, error.pos[0]);
}

/** PyYAML ignores indentation inside brackets and quotes. The library has no option for that. */
function createLexer(version: YamlVersion): Lexer {
  const lexer = new Lexer();
  if (version === '1.2') return lexer;
  const internals = lexer as unknown as LexerInternals;
  for (const method of ['parseFlowCollection', 'parseQuotedScalar'] as const) {
    const lexStrictly = internals[method].bind(lexer);
    internals[method] = function* lexIgnoringIndent(): Generator<string, unknown> {
      const { indentNext } = internals;
      internals.indentNext = 0;
      const nextState = yield* lexStrictly();
      internals.indentNext = indentNext;
      return nextState;
    };
  }
  return lexer;
}

function findComments(lexemes: readonly string[]): Span[] {
  const comments: Span[] = [];
  let start = 0;
  let isInScalar = false;
  for (const lexeme of lexemes) {
    // The lexer announces a scalar or a document with a marker that is not in the text.
    const isMarker: boolean = !isInScalar && [CST.SCALAR, CST.DOCUMENT, CST.FLOW_END].includes(lexeme);
    if (!isInScalar && lexeme.startsWith('#')) comments.push({ start, end: start + lexeme.length });
    if (!isMarker) start += lexeme.length;
    isInScalar = isMarker && lexeme === CST.SCALAR;
  }
  return comments;
}

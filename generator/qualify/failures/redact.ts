import type { RequestBody } from '../../../runtime/contract/remedies.ts';
import { containsSecret } from '../../../runtime/documents/secrets.ts';
import { escapeControlCharacters } from '../../../runtime/util/text.ts';
import { listEntries } from '../protocols/wire-values.ts';

const MAX_INSPECTED_LENGTH = 8000;
const MAX_DISPLAYED_LENGTH = 400;
/** A shorter key is a placeholder such as `none`, and a shorter text is an ordinary word. Neither is redacted. */
const MIN_REDACTED_LENGTH = 8;
/** This many consecutive words that also occur in the prompt count as a quotation. */
const QUOTATION_WORD_COUNT = 4;
/** In scripts without spaces a character is a word. */
const WORD_PATTERN = /\p{sc=Han}|\p{sc=Hiragana}|\p{sc=Katakana}|\p{sc=Thai}|[\p{L}\p{N}_]+/u;
const PROMPT_KEYS = /^(content|text|system|instructions|input|output|arguments|thinking|reasoning(_content)?)$/;
const PROMPT_PLACEHOLDER = '[prompt]';
const KEY_PLACEHOLDER = '[redacted]';

interface Word {
  readonly text: string;
  readonly start: number;
}

/** Returns `text` with each occurrence of `apiKey` replaced. */
export function redactKey(text: string, apiKey: string = ''): string {
  return apiKey.length < MIN_REDACTED_LENGTH ? text : text.replaceAll(apiKey, KEY_PLACEHOLDER);
}

/**
 * Returns a server's `message` without `apiKey`, other secrets of a known format, and prompt text of `request`.
 * The name in `request.model` is not prompt text, although agents repeat it in their system prompts.
 */
export function redactMessage(message: string, request: RequestBody, apiKey?: string): string {
  const prompts = listPromptTexts(request);
  const modelName = typeof request.model === 'string' ? request.model : '';
  const text = redactKey(message, apiKey)
    .slice(0, MAX_INSPECTED_LENGTH)
    // Servers also echo a key with its middle masked.
    .replace(/(?:\b[Bb]earer )?[^\s"'`,;]+/g, (token) =>
      containsSecret(token) || /[\w-]{3}\*{3,}\w/.test(token) ? KEY_PLACEHOLDER : token,
    )
    // Pydantic abbreviates the value that it echoes.
    .replace(/input_value=.*?(?=, input_type=|$)/gs, `input_value=${PROMPT_PLACEHOLDER}`);
  return redactShortTexts(redactQuotations(text, prompts, modelName), prompts, modelName);
}

/** Returns a redacted `message` as one line of limited length that is safe to print on a terminal. */
export function formatMessage(message: string): string {
  const line = escapeControlCharacters(message.replace(/[ \t\r\n]+/g, ' ').trim());
  return line.length > MAX_DISPLAYED_LENGTH ? `${line.slice(0, MAX_DISPLAYED_LENGTH).toWellFormed()}…` : line;
}

/** Tool definitions are omitted: they are the agent's own text, and errors about them must stay readable. */
function listPromptTexts(request: RequestBody): string[] {
  return listEntries({ ...request, tools: undefined }).flatMap(([key, value]) =>
    typeof value === 'string' && (PROMPT_KEYS.test(key) || /\s/.test(value)) ? value : [],
  );
}

function redactQuotations(text: string, prompts: readonly string[], modelName: string): string {
  const wordPattern = createWordPattern(modelName);
  const words = listWords(text, wordPattern);
  const sequences = listWordSequences(words);
  const unquoted = new Set(sequences);
  for (const prompt of prompts) {
    for (const sequence of listWordSequences(listWords(prompt, wordPattern))) unquoted.delete(sequence);
  }

  let result = '';
  let copiedLength = 0;
  for (const [index, sequence] of sequences.entries()) {
    if (unquoted.has(sequence)) continue;
    const [first, last] = [words[index], words[index + QUOTATION_WORD_COUNT - 1]] as [Word, Word];
    if (first.start >= copiedLength) result += text.slice(copiedLength, first.start) + PROMPT_PLACEHOLDER;
    copiedLength = last.start + last.text.length;
  }
  return result + text.slice(copiedLength);
}

/** Redacts what is too short for `redactQuotations`: a whole prompt text, or a part of one in quotes. */
function redactShortTexts(text: string, prompts: readonly string[], modelName: string): string {
  const quotedParts = Array.from(text.matchAll(/(["'`])([^"'`]+?)(?:\.{3}|…)?\1/g), ([, , part = '']) => part).filter(
    // A field name or an enumerated value may also occur in the prompt.
    (part) => !/^[a-zA-Z_.]+$/.test(part) && prompts.some((prompt) => prompt.includes(part)),
  );
  return [...prompts.map((prompt) => prompt.trim()), ...quotedParts]
    .filter((part) => part.length >= MIN_REDACTED_LENGTH && part !== modelName)
    .reduce((result, part) => result.replaceAll(part, PROMPT_PLACEHOLDER), text);
}

/** Captures one word, and `modelName` as one word. Skips escape sequences, so that an escaped quotation matches too. */
function createWordPattern(modelName: string): RegExp {
  const modelAlternative = modelName && String.raw`${RegExp.escape(modelName)}(?!\w)|`;
  return new RegExp(String.raw`\\[nrt]|(${modelAlternative}${WORD_PATTERN.source})`, 'gu');
}

function listWords(text: string, wordPattern: RegExp): Word[] {
  return [...text.matchAll(wordPattern)].flatMap(({ 1: word, index }) => (word ? { text: word, start: index } : []));
}

/** Returns the sequence of `QUOTATION_WORD_COUNT` words that starts at each index of `words`. */
function listWordSequences(words: readonly Word[]): string[] {
  const texts = words.map(({ text }) => text);
  return texts
    .slice(QUOTATION_WORD_COUNT - 1)
    .map((_, index) => texts.slice(index, index + QUOTATION_WORD_COUNT).join(' '));
}

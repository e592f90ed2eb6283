/** A pasted error differs from a recorded one in its prefix and its model name, so only this share must match. */
const MIN_OVERLAP = 0.5;
/** A similar text is dropped if it shares less than this fraction of what the best one shares with the query. */
const MIN_RELATIVE_SCORE = 0.7;

export interface SearchResult {
  /** The score of each matching text. A higher score is a closer match. */
  readonly scores: ReadonlyMap<string, number>;
  /** Whether each matching text contains every word of the query. */
  readonly isExact: boolean;
}

/**
 * Finds the `texts` that contain every word of `query` or, if there are none, those most similar to it. Case and
 * punctuation are ignored.
 */
export function searchTexts(texts: readonly string[], query: string): SearchResult {
  const distinctTexts = [...new Set(texts)];
  const queryWords = listWords(query);
  const exactMatches = distinctTexts.filter((text) => queryWords.every((word) => text.toLowerCase().includes(word)));
  if (exactMatches.length > 0) return { scores: new Map(exactMatches.map((text) => [text, 1])), isExact: true };
  return { scores: findSimilarTexts(distinctTexts, queryWords), isExact: false };
}

/** Scores each of `texts` by the words that it shares with `queryWords`, and returns the closest ones. */
function findSimilarTexts(texts: readonly string[], queryWords: readonly string[]): Map<string, number> {
  const documents = texts.map((text) => ({ text, words: listWords(text) }));
  const documentCounts = new Map<string, number>();
  for (const word of documents.flatMap(({ words }) => words))
    documentCounts.set(word, (documentCounts.get(word) ?? 0) + 1);
  // A word's weight is its inverse document frequency, so a field name outweighs "error".
  const sumWeights = (words: readonly string[]): number =>
    words.reduce((total, word) => total + Math.log(1 + texts.length / (documentCounts.get(word) ?? 1)), 0);

  const [queryWordSet, queryWeight] = [new Set(queryWords), sumWeights(queryWords)];
  const similar = documents.flatMap(({ text, words }) => {
    const score = sumWeights(words.filter((word) => queryWordSet.has(word)));
    return score > 0 && score >= MIN_OVERLAP * Math.min(queryWeight, sumWeights(words)) ? { text, score } : [];
  });
  const minimumScore = MIN_RELATIVE_SCORE * similar.reduce((best, { score }) => Math.max(best, score), 0);
  return new Map(similar.filter(({ score }) => score >= minimumScore).map(({ text, score }) => [text, score]));
}

/** Returns the distinct words of `text`, in lower case. */
function listWords(text: string): string[] {
  return [...new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu))];
}

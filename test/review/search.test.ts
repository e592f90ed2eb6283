import { expect, it } from 'vitest';
import { searchTexts } from '../../generator/review/page/search.ts';

const TEXTS = {
  store:
    "litellm.UnsupportedParamsError: mistral does not support parameters: ['store'], for model=devstral. To drop these, set `litellm.drop_params=True`",
  roles: 'Jinja Exception: Conversation roles must alternate user/assistant/user/assistant/...',
  tokens: 'max_completion_tokens is not supported; use max_tokens',
  setting: 'compat.supportsStore = false',
};

it.each([
  ['a part of a word, in any case', 'UNSUPPORTEDparams', ['store'], true],
  ['words in any order, with other punctuation', '“alternate” roles:', ['roles'], true],
  ['a setting', 'supportsStore', ['setting'], true],
  [
    'an error with a prefix and another model',
    'Error: 400 {"error":{"message":"litellm.UnsupportedParamsError: mistral does not support parameters: [\'store\'], for model=my-coder',
    ['store'],
    false,
  ],
  [
    'an error inside a long log',
    `${Array.from({ length: 200 }, (_, index) => `at frame${index}`).join(' ')} Conversation roles must alternate user/assistant`,
    ['roles'],
    false,
  ],
  ['nothing for an unrelated error', 'connect ECONNREFUSED: the model is not running', [], false],
])('finds %s', (_, query, expectedNames, isExact) => {
  const result = searchTexts(Object.values(TEXTS), query);
  expect([...result.scores.keys()]).toEqual(expectedNames.map((name) => TEXTS[name]));
  expect(result.isExact).toBe(isExact);
});

import { expect, it } from 'vitest';
import { findPromptIndex } from '../../generator/qualify/protocols/transcript.ts';

it.each([
  ['as it was typed', 'Report "this".', 1],
  ['with its quotes escaped', String.raw`"Report \"this\"."`, 1],
  ['in no other text', 'Report this.', -1],
])('finds a prompt %s', (_, text, expectedIndex) => {
  const messages = [
    { role: 'system', text: 'Report "this".' },
    { role: 'user', text },
  ];
  expect(findPromptIndex({ messages }, 'Report "this".')).toBe(expectedIndex);
});

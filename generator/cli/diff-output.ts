import { escapeControlCharacters } from '../../runtime/util/text.ts';
import type { CatalogChange } from '../review/change.ts';

const HEADINGS = { finding: 'Findings', risky: 'Risky changes', other: 'Other changes' };
const NO_CHANGES_MESSAGE = 'The two catalogs are the same.';
/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_MARKDOWN_BYTES = 60_000;
const MAX_DETAIL_COUNT = 20;
const MAX_CODE_SPAN_LENGTH = 300;

/** Formats `changes`, which are sorted by risk, as one section per risk level. */
export function formatChangesAsText(changes: readonly CatalogChange[]): string {
  const sections = [...Map.groupBy(changes, ({ risk }) => risk)].map(([risk, group]) => {
    const lines = group.flatMap(({ summary, subject, details }) => [
      `  ${summary}: ${subject}`,
      ...details.map((detail) => `      ${detail}`),
    ]);
    return [HEADINGS[risk], ...lines.map(escapeControlCharacters)].join('\n');
  });
  return sections.join('\n\n') || NO_CHANGES_MESSAGE;
}

/** Formats `changes` as a pull-request comment. They are sorted by risk, so truncation drops the lowest risks first. */
export function formatChangesAsMarkdown(changes: readonly CatalogChange[]): string {
  const counts = [...Map.groupBy(changes, ({ risk }) => risk)].map(
    ([risk, group]) => `${HEADINGS[risk]}: ${group.length}.`,
  );
  const parts = [`## Catalog changes\n\n${counts.join(' ') || NO_CHANGES_MESSAGE}`];
  let remainingBytes = MAX_MARKDOWN_BYTES;
  for (const [index, change] of changes.entries()) {
    const heading = change.risk === changes[index - 1]?.risk ? '' : `\n### ${HEADINGS[change.risk]}\n\n`;
    const part = heading + formatMarkdownItem(change);
    remainingBytes -= Buffer.byteLength(part) + 1;
    if (remainingBytes < 0)
      return [...parts, `\n${changes.length - index} more: the text format lists them all.`].join('\n');
    parts.push(part);
  }
  return parts.join('\n');
}

function formatMarkdownItem({ summary, subject, details }: CatalogChange): string {
  const omittedCount = details.length - MAX_DETAIL_COUNT;
  const lines = [
    ...details.slice(0, MAX_DETAIL_COUNT).map(formatCodeSpan),
    ...(omittedCount > 0 ? [`and ${omittedCount} more`] : []),
  ];
  return [`- ${summary}: ${formatCodeSpan(subject)}`, ...lines.map((line) => `  - ${line}`)].join('\n');
}

/** In a code span, links, mentions and HTML are plain text. The fence is longer than any run of backticks inside. */
function formatCodeSpan(text: string): string {
  const line = escapeControlCharacters(
    text.length > MAX_CODE_SPAN_LENGTH ? `${text.slice(0, MAX_CODE_SPAN_LENGTH)}…` : text,
  );
  const longestRun = Math.max(0, ...(line.match(/`+/g) ?? []).map(({ length }) => length));
  const [fence, pad] = ['`'.repeat(longestRun + 1), longestRun > 0 ? ' ' : ''];
  return fence + pad + line + pad + fence;
}

import { computeSha256Hex } from '../contract/integrity.ts';

/** Turns one text into another, line by line. It stores only hashes of the lines that it does not insert. */
export interface LinePatch {
  /** The concatenated hashes of the lines of the base text. */
  readonly lineHashes: string;
  readonly hunks: readonly { readonly start: number; readonly end: number; readonly lines: readonly string[] }[];
}

/** The lines from `start` to `end` of the left text differ from those from `rightStart` to `rightEnd` of the right. */
interface LineRange {
  readonly start: number;
  readonly end: number;
  readonly rightStart: number;
  readonly rightEnd: number;
}

const HASH_LENGTH = 8;

/** Returns the patch that turns `base` into `result`. */
export function createLinePatch(base: string, result: string): LinePatch {
  const [baseLines, resultLines] = [splitLines(base), splitLines(result)];
  return {
    lineHashes: baseLines.map(hashLine).join(''),
    hunks: diffLines(baseLines, resultLines).map(({ start, end, rightStart, rightEnd }) => ({
      start,
      end,
      lines: resultLines.slice(rightStart, rightEnd),
    })),
  };
}

/**
 * Applies `patch` to `text`, which may differ from the patch's base in other lines. Returns undefined if a line that
 * the patch replaces has changed: applying only some hunks could duplicate or lose a line that the patch moves.
 */
export function applyLinePatch(text: string, { lineHashes, hunks }: LinePatch): string | undefined {
  const lines = splitLines(text);
  const baseHashes = lineHashes.match(new RegExp(`.{${HASH_LENGTH}}`, 'g')) ?? [];
  const differences = diffLines(baseHashes, lines.map(hashLine)).toReversed();
  let result = '';
  let copiedCount = 0;
  let shift = 0;
  for (const hunk of hunks) {
    for (let next = differences.at(-1); next && next.end <= hunk.start; next = differences.at(-1)) {
      shift = next.rightEnd - next.end;
      differences.pop();
    }
    if ((differences.at(-1)?.start ?? Number.POSITIVE_INFINITY) < hunk.end) return undefined;
    result += lines.slice(copiedCount, hunk.start + shift).join('') + hunk.lines.join('');
    copiedCount = hunk.end + shift;
  }
  return result + lines.slice(copiedCount).join('');
}

/** Splits `text` into lines that keep their line endings. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Takes linear time: after a mismatch it resumes at the nearest common line, so the result may not be minimal. */
function diffLines(left: readonly string[], right: readonly string[]): LineRange[] {
  const ranges: LineRange[] = [];
  let [start, rightStart] = [0, 0];
  while (start < left.length || rightStart < right.length) {
    if (left[start] === right[rightStart]) [start, rightStart] = [start + 1, rightStart + 1];
    else {
      const [end, rightEnd] = findCommonLine(left, right, start, rightStart);
      ranges.push({ start, end, rightStart, rightEnd });
      [start, rightStart] = [end, rightEnd];
    }
  }
  return ranges;
}

/** Returns the indexes of the nearest equal pair of lines, or the two lengths if there is none. */
function findCommonLine(
  left: readonly string[],
  right: readonly string[],
  leftStart: number,
  rightStart: number,
): [leftIndex: number, rightIndex: number] {
  const [leftIndexes, rightIndexes] = [new Map<string, number>(), new Map<string, number>()];
  for (let distance = 0; leftStart + distance < left.length || rightStart + distance < right.length; distance++) {
    const [leftLine, rightLine] = [left[leftStart + distance], right[rightStart + distance]];
    if (leftLine !== undefined) leftIndexes.getOrInsert(leftLine, leftStart + distance);
    if (rightLine !== undefined) rightIndexes.getOrInsert(rightLine, rightStart + distance);
    const rightMatch = leftLine === undefined ? undefined : rightIndexes.get(leftLine);
    if (rightMatch !== undefined) return [leftStart + distance, rightMatch];
    const leftMatch = rightLine === undefined ? undefined : leftIndexes.get(rightLine);
    if (leftMatch !== undefined) return [leftMatch, rightStart + distance];
  }
  return [left.length, right.length];
}

function hashLine(line: string): string {
  return computeSha256Hex(line).slice(0, HASH_LENGTH);
}

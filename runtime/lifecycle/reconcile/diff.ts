import { isDeepStrictEqual } from 'node:util';
import { getValue } from '../../config-editor/edit-path.ts';
import type { OwnedKey } from '../../contract/generated/types.ts';
import type { ConfigFileSnapshot } from './config-file.ts';
import { describeKey, isEmptyContainer, serializePath } from './key-paths.ts';
import type { FileOutcome } from './reconcile.ts';
import { mayBeSecret, REDACTED } from './redaction.ts';

/** Formats the changes of `outcomes` key by key. A text diff would show context lines, which may hold a secret. */
export function formatDiff(outcomes: readonly FileOutcome[]): string {
  return outcomes
    .filter(({ changed }) => changed)
    .flatMap((outcome) => [...formatHeading(outcome), ...formatChangedKeys(outcome)])
    .join('\n');
}

function formatHeading({ file, target }: FileOutcome): string[] {
  return [
    `--- ${file.bytes ? file.path : '/dev/null'}`,
    `+++ ${target.text === undefined ? '/dev/null' : file.path}`,
    ...(file.mergedFrom ? ["  (and the backup's own values)"] : []),
  ];
}

function formatChangedKeys({ file, target, owned }: FileOutcome): string[] {
  const ownedKeys = [...file.intact, ...owned];
  const ownedValues = new Set(ownedKeys.map(({ value }) => JSON.stringify(value)));
  const byPath = new Map(
    ownedKeys.filter(({ value }) => !isEmptyContainer(value)).map((key) => [serializePath(key.path), key]),
  );
  return [...byPath.values()].flatMap((key) => {
    const [before, after] = [getValue(file.current.data, key.path), getValue(target.data, key.path)];
    const formatLine = (sign: string, value: unknown): string[] =>
      value === undefined ? [] : [`${sign} ${describeKey(key.path)} = ${formatValue(file, key, value, ownedValues)}`];
    return isDeepStrictEqual(before, after) ? [] : [...formatLine('-', before), ...formatLine('+', after)];
  });
}

function formatValue(
  file: ConfigFileSnapshot,
  { layer, path }: OwnedKey,
  value: unknown,
  ownedValues: ReadonlySet<string>,
): string {
  const isPromptOrCode =
    file.current.format === 'text' || (layer === 'agent-profile' && /\s/.test(JSON.stringify(value)));
  if (isPromptOrCode) return `(text of ${JSON.stringify(value).length} characters)`;
  const isOwned = ownedValues.has(JSON.stringify(value));
  return !isOwned && mayBeSecret(file, value, path) ? REDACTED : JSON.stringify(value);
}

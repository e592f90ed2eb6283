import { isDeepStrictEqual } from 'node:util';
import isHeldValues from '../contract/generated/guards/held-values.js';
import type { HeldValuesV1 } from '../contract/generated/types.ts';
import { computeSha256Hex } from '../contract/integrity.ts';
import type { Home } from './home.ts';
import { writeHomeFile } from './home.ts';
import { readRecord, serializeRecord } from './state.ts';

/** Overwritten secrets and original text. They are stored beside their config, so that the state contains no secret. */
export type HeldValues = Readonly<HeldValuesV1['values']>;

const HELD_SUFFIX = '.modelfit-held';
export const SUPERSEDED_SUFFIX: string = '.modelfit-superseded';

export function readHeldValues(home: Home, configPath: string): HeldValues {
  return readValues(home, configPath + HELD_SUFFIX);
}

export function writeHeldValues(home: Home, configPath: string, values: HeldValues): void {
  writeValues(home, configPath + HELD_SUFFIX, values);
}

/** Adds to a file that only the user ever deletes: it may hold their last copy of a key. */
export function saveSupersededValue(home: Home, configPath: string, key: string, value: unknown): void {
  const path = configPath + SUPERSEDED_SUFFIX;
  const name = `${key} ${computeSha256Hex(JSON.stringify(value)).slice(0, 8)}`;
  writeValues(home, path, { ...readValues(home, path), [name]: value });
}

function readValues(home: Home, path: string): HeldValues {
  return readRecord(home, path, isHeldValues)?.values ?? {};
}

function writeValues(home: Home, path: string, values: HeldValues): void {
  if (isDeepStrictEqual(readValues(home, path), values)) return;
  writeHomeFile(
    home,
    path,
    Object.keys(values).length > 0 ? serializeRecord(path, { formatVersion: 1, values }) : undefined,
  );
}

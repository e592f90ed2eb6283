import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { LegacyMatch, LegacyRecord } from '../../runtime/contract/generated/types.ts';
import validateRecord from '../../runtime/contract/generated/validators/legacy-record.js';
import { createFileError, DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { locateDiagnostics } from '../../runtime/documents/parse.ts';
import { parseValidDocument, readText } from '../../runtime/documents/read-document.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import { compareText } from '../../runtime/util/text.ts';
import { DiagnosticReport } from '../compile/diagnostic-report.ts';
import { SourceTree } from '../compile/source-tree.ts';

const RECORD_KEYS = ['$schema', 'id', 'agent', 'description', 'match', 'effects'];

interface LegacyRegistry {
  readonly records: LegacyRecord[];
  /** One line for each record key that has no equivalent in a profile. */
  readonly notCarried: string[];
}

/** Reads the records under `directory` in the legacy reader's order. Throws the diagnostics of all files together. */
export function readLegacyRegistry(directory: string): LegacyRegistry {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory())
    throw createFileError(directory, 'file-unreadable', 'expected a directory');
  const files = readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile() && entry.name.endsWith('.json') && entry.name !== 'schema.json')
    .map(({ parentPath, name }) => join(parentPath, name))
    .sort(compareText);
  if (files.length === 0)
    throw createFileError(directory, 'file-unreadable', 'expected at least one .json record in this directory');

  const report = new DiagnosticReport(new SourceTree('.'));
  const records = files.flatMap((file) => report.tryStep(() => readRecord(file)) ?? []);
  if (report.count > 0) throw new DiagnosticsError(report.getDiagnostics());
  const notCarried = records.flatMap((record) =>
    Object.keys(record).flatMap((key) => (RECORD_KEYS.includes(key) ? [] : `${record.id}: the key ${quote(key)}`)),
  );
  return { records, notCarried };
}

/** Reads the model ids in `file`, one per line. Blank lines and "#" comments are skipped. */
export function readModelList(file: string): string[] {
  const lines = readText(file)
    .split('\n')
    .map((line) => line.replace(/(?:^|\s)#.*/, '').trim());
  const invalidIndex = lines.findIndex((line) => /[^\x21-\x7e]|[*,"']/.test(line));
  if (invalidIndex < 0) return [...new Set(lines.filter(Boolean))];
  throw new DiagnosticsError([
    {
      file,
      line: invalidIndex + 1,
      column: 1,
      code: 'syntax',
      message: 'expected one exact model id, with no quotes, comma or space',
    },
  ]);
}

function readRecord(file: string): LegacyRecord {
  const source = { file, text: readText(file) };
  const record = parseValidDocument(source, validateRecord);
  if (!record.match.modelIds || !record.match.modelIdPrefixes) return record;
  const message = 'expected modelIds or modelIdPrefixes, got both';
  throw new DiagnosticsError(
    locateDiagnostics(source, [{ path: ['match', 'modelIdPrefixes'], atKey: true, code: 'schema', message }]),
  );
}

const ROUTE_FIELDS = ['providerKey', 'inferenceApi', 'baseUrl'] as const;

type LegacyRoute = Pick<LegacyMatch, (typeof ROUTE_FIELDS)[number]>;

/** Records that the legacy reader would merge, with the route and the models on which it would. */
export interface LegacyRecordGroup {
  readonly records: readonly LegacyRecord[];
  readonly route: LegacyRoute;
  readonly modelIds: readonly string[];
}

/**
 * Tests `modelId` against a record's match as the legacy reader does: case-insensitively, and with a prefix compared
 * to the part after the last "/", where it must end at a ".", a "-" or the end of the id.
 */
export function matchesModel({ modelIds, modelIdPrefixes }: LegacyMatch, modelId: string): boolean {
  const id = normalizeModelId(modelId);
  if (modelIds) return modelIds.some((listed) => normalizeModelId(listed) === id);
  const name = id.slice(id.lastIndexOf('/') + 1);
  return (
    modelIdPrefixes
      ?.map(normalizeModelId)
      .some((prefix) => name.startsWith(prefix) && /^(?:[.-]|$)/.test(name.slice(prefix.length))) ?? true
  );
}

/**
 * Groups the `records` of one agent by the models and routes on which they apply together. A prefix expands against
 * `knownModels` and the ids that other records list.
 */
export function groupRecords(records: readonly LegacyRecord[], knownModels: readonly string[]): LegacyRecordGroup[] {
  const listedIds = records.flatMap(({ match }) => match.modelIds ?? []).map((id) => id.trim());
  const matches = [...new Set([...listedIds, ...knownModels])].flatMap((modelId) => {
    const candidates = records.filter(({ match }) => matchesModel(match, modelId));
    return listRouteIntersections(candidates).map((route) => ({
      modelId,
      route,
      records: candidates.filter((record) => isSubroute(route, getRoute(record))),
    }));
  });
  const groups = Map.groupBy(matches, (match) => match.records.map((record) => records.indexOf(record)).join());
  return [...groups.values()].flatMap((group) =>
    group[0] ? { ...group[0], modelIds: group.map(({ modelId }) => modelId) } : [],
  );
}

/** Returns each record's route, and each non-empty intersection of two or more of those routes. */
function listRouteIntersections(records: readonly LegacyRecord[]): LegacyRoute[] {
  const routes = new Map<string, LegacyRoute>();
  for (const recordRoute of records.map(getRoute)) {
    const intersections = [...routes.values()].flatMap((other) => {
      const intersection = { ...other, ...recordRoute };
      return isSubroute(intersection, other) ? intersection : [];
    });
    for (const route of [recordRoute, ...intersections]) {
      routes.set(JSON.stringify(ROUTE_FIELDS.map((field) => route[field])), route);
    }
  }
  return [...routes.values()];
}

function getRoute({ match: { providerKey, inferenceApi, baseUrl } }: LegacyRecord): LegacyRoute {
  return {
    ...(providerKey && { providerKey }),
    ...(inferenceApi && { inferenceApi }),
    ...(baseUrl && { baseUrl: baseUrl.replace(/(?<!\/)\/+$/, '') }),
  };
}

function isSubroute(route: LegacyRoute, wider: LegacyRoute): boolean {
  return ROUTE_FIELDS.every((field) => wider[field] === undefined || wider[field] === route[field]);
}

function normalizeModelId(text: string): string {
  return text.trim().toLowerCase();
}

import { availableParallelism } from 'node:os';
import { basename, extname } from 'node:path';
import type { RecordDirectory } from '../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { computeDigest, computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { locateDiagnostics, parseDocument } from '../../runtime/documents/parse.ts';
import { validatePlainData, validateSchema } from '../../runtime/documents/validate.ts';
import { computeRecordDigest, serializeRecord, toCanonicalJson } from '../util/json.ts';
import { FILES_PER_THREAD, runInWorker } from '../util/threads.ts';
import type { BuildCache } from './cache.ts';
import type { RecordSource } from './layout.ts';
import { RECORD_KINDS, type RecordDocument } from './record-kinds.ts';
import { checkForCredentials } from './rules/credentials.ts';
import { addSelectorKeyHint } from './rules/key-hints.ts';
import type { RecordScope } from './rules/rule.ts';
import { SourceTree } from './source-tree.ts';
import type { CompiledRecord, DocumentOf, RecordSummary } from './summaries.ts';

/** The work that the threads share. It is sent to each worker as a structured clone. */
interface RecordQueue extends Pick<SourceTree, 'root' | 'overlay'> {
  readonly sources: readonly RecordSource[];
  readonly scope: RecordScope;
  /** A shared counter: the index of the next source that no thread has taken. */
  readonly nextIndex: Int32Array;
}

type IndexedRecords = [queueIndex: number, record: CompiledRecord][];

const MAX_THREAD_COUNT = 8;

/** Returns one record for each of `sources`, in order. Compiles those missing from `cache`, in threads if many. */
export async function compileRecords(
  tree: SourceTree,
  sources: readonly RecordSource[],
  scope: RecordScope,
  cache: BuildCache,
): Promise<CompiledRecord[]> {
  const scopeFingerprint = computeRecordDigest([scope.policy, scope.contracts]).slice(-12);
  const fingerprints = sources.map(({ file }) => {
    const fingerprint = cache.getFingerprint(tree, file);
    return fingerprint && `${fingerprint} ${scopeFingerprint}`;
  });
  const records = sources.map(({ file }, index) => cache.get<CompiledRecord>(file, fingerprints[index]));
  const missingIndices = [...records.keys()].filter((index) => records[index] === undefined);

  const missingSources = missingIndices.map((index) => sources[index] as RecordSource);
  for (const [queueIndex, record] of await compileInThreads(tree, missingSources, scope)) {
    const index = missingIndices[queueIndex] as number;
    records[index] = record;
    const { file } = sources[index] as RecordSource;
    cache.set(file, fingerprints[index], record.text ? { ...record, text: undefined } : record);
  }
  return records as CompiledRecord[];
}

async function compileInThreads(
  { root, overlay }: SourceTree,
  sources: readonly RecordSource[],
  scope: RecordScope,
): Promise<IndexedRecords> {
  const nextIndex = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  const queue: RecordQueue = { root, overlay, sources, scope, nextIndex };
  const threadCount = Math.min(availableParallelism(), MAX_THREAD_COUNT, Math.ceil(sources.length / FILES_PER_THREAD));
  const workers = Array.from({ length: threadCount - 1 }, () => runInWorker<IndexedRecords>('records-worker', queue));
  return [compileQueuedRecords(queue), ...(await Promise.all(workers))].flat();
}

/** Takes sources from `queue` until it is empty. Returns the compiled records with their indices in the queue. */
export function compileQueuedRecords({ root, overlay, sources, scope, nextIndex }: RecordQueue): IndexedRecords {
  const tree = new SourceTree(root, overlay);
  const records: IndexedRecords = [];
  for (let index = Atomics.add(nextIndex, 0, 1); index < sources.length; index = Atomics.add(nextIndex, 0, 1)) {
    records.push([index, compileRecord(tree, sources[index] as RecordSource, scope)]);
  }
  return records;
}

/** Reads and checks the file of `source`. It reads no other record, so results can be cached and run in parallel. */
export function compileRecord(tree: SourceTree, source: RecordSource, scope: RecordScope): CompiledRecord {
  try {
    return compileRecordOrThrow(tree, source, scope);
  } catch (error) {
    if (!(error instanceof DiagnosticsError)) throw error;
    return { id: basename(source.file, extname(source.file)), diagnostics: error.problems };
  }
}

function compileRecordOrThrow(tree: SourceTree, source: RecordSource, scope: RecordScope): CompiledRecord {
  const kind = RECORD_KINDS[source.kind];
  const sourceText = tree.readSource(source.file);
  const document = parseDocument(sourceText) as RecordDocument;
  const errors = [...validatePlainData(document), ...validateSchema(document, kind.validate).map(addSelectorKeyHint)];
  const matchesSchema = errors.length === 0;
  for (const rule of [checkForCredentials, ...(kind.preValidationRules ?? []), ...(matchesSchema ? kind.rules : [])]) {
    for (const diagnostic of rule(document, source, scope)) errors.push(diagnostic);
  }
  const located = errors.length > 0 ? { diagnostics: locateDiagnostics(sourceText, errors) } : {};
  if (!matchesSchema) return { id: String((document as Partial<RecordDocument> | null)?.metadata?.id), ...located };

  kind.normalize?.(document);
  const { id } = document.metadata;
  const { digest, text } = serializeBundleRecord(source.kind, document);
  const summary = { id, digest, file: source.file, ...kind.summarize(document, source, scope) };
  return {
    id,
    summary: source.draft ? { ...summary, draft: true } : summary,
    ...(source.kind === 'receipts'
      ? { text }
      : { text: scope.keepTexts ? text : undefined, fileDigest: computeSha256Hex(text) }),
    ...located,
  };
}

/** Returns the digest of `document`, and its record in the bundle. Only a record that reviewers read is indented. */
export function serializeBundleRecord(kind: RecordDirectory, document: unknown): { digest: string; text: string } {
  const canonicalJson = toCanonicalJson(document);
  const digest = computeDigest(canonicalJson);
  const text =
    kind === 'receipts'
      ? `{"digest":"${digest}","document":${canonicalJson},"formatVersion":1}`
      : serializeRecord({ formatVersion: 1, digest, document });
  return { digest, text };
}

/**
 * Returns the validated, normalized document that `summary` was compiled from. A compilation keeps only summaries, so
 * the file is read from `tree` again. Throws `source-changed` if the document no longer has the summary's digest.
 */
export function readRecordDocument<Summary extends RecordSummary>(
  tree: SourceTree,
  { file, digest }: Summary,
): DocumentOf<Summary> {
  const document = parseDocument(tree.readSource(file));
  const kind = Object.values(RECORD_KINDS).find(({ validate }) => validate(document));
  kind?.normalize?.(document as RecordDocument);
  if (kind && computeRecordDigest(document) === digest) return document as DocumentOf<Summary>;
  throw new ModelfitError('source-changed', `${file} changed after it was compiled; run the command again`);
}

import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import type { BuildCache } from './cache.ts';
import type { DiagnosticReport } from './diagnostic-report.ts';
import type { SourceEdits, SourceTree } from './source-tree.ts';

/** Selects the sources to compile. */
export interface SourceOptions {
  /** The directory that contains agents/. */
  readonly root: string;
  /** Omits receipts and support entries, so that a stale receipt cannot block the run that renews it. */
  readonly evidenceOnly?: boolean | undefined;
  /** A directory of drafts. A draft cannot be admitted. */
  readonly extensionRoot?: string | undefined;
  /** Proposed edits, compiled as if they had been written. */
  readonly overlay?: SourceEdits | undefined;
}

export interface CompileOptions extends SourceOptions {
  /** Keeps each serialized record in memory, for a caller that writes them all. By default it is recomputed on demand. */
  readonly keepTexts?: boolean | undefined;
  readonly cache?: BuildCache | undefined;
}

/** What a compiler step needs to read sources and report errors in them. */
export interface SourceContext {
  readonly tree: SourceTree;
  readonly report: DiagnosticReport;
}

/** The state of one compilation. */
export interface Compilation extends CompileOptions, SourceContext {
  readonly cache: BuildCache;
  readonly files: BundleFiles;
}

interface BundleFile {
  /** The SHA-256 of the text, in hex. */
  readonly digest: string;
  /** Lazy, because a build does not need the text of a file that is unchanged on disk. */
  getText(): string;
}

/** The files of a bundle, by path within the bundle. */
export type BundleFiles = Map<string, BundleFile>;

export type BundleText = readonly [path: string, text: string];

/** Adds each of `texts` to `files`, with its digest. */
export function addBundleFiles(files: BundleFiles, texts: Iterable<BundleText>): void {
  for (const [path, text] of texts) files.set(path, { digest: computeSha256Hex(text), getText: () => text });
}

/** Adds a file whose text follows from `fingerprint`. While `cache` has its digest, the text is not computed. */
export function addDerivedFile(
  files: BundleFiles,
  cache: BuildCache,
  { path, fingerprint, getText }: Pick<BundleFile, 'getText'> & { readonly path: string; readonly fingerprint: string },
): void {
  const digest = cache.get<string>(path, fingerprint) ?? cache.set(path, fingerprint, computeSha256Hex(getText()));
  files.set(path, { digest, getText });
}

import type { CatalogPolicy, DomainProfile } from '../../runtime/contract/generated/types.ts';
import { type Diagnostic, DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { PROCESS_CACHE } from '../compile/cache.ts';
import type { CatalogPackage } from '../compile/catalog-package.ts';
import type { SourceOptions } from '../compile/compilation.ts';
import { type AnalyzedCatalog, analyzeCatalog } from '../compile/compile.ts';
import { EMPTY_POLICY } from '../compile/layout.ts';
import { readRecordDocument } from '../compile/records.ts';
import { type SourceEdits, SourceTree } from '../compile/source-tree.ts';
import type { DocumentOf, RecordSummary } from '../compile/summaries.ts';
import { writeAllOrNone } from './write-edits.ts';

export type { SourceEdits };

interface OpenOptions extends Omit<SourceOptions, 'overlay'> {
  /** Opens a root that has no agents/ directory as an empty catalog, instead of throwing. */
  readonly allowMissing?: boolean | undefined;
}

interface WriteOptions {
  /**
   * Which diagnostics of the edited catalog prevent the write: those about an edited path, those that the catalog on disk
   * does not have, or both (the default). An unrelated error that the catalog already has never prevents it.
   */
  readonly blockOn?: 'edited' | 'new' | 'edited-or-new';
  /** Selects diagnostics that never prevent the write. */
  readonly isTolerated?: (diagnostic: Diagnostic) => boolean;
}

/** An immutable, checked view of a catalog's sources, with any edits that are proposed but not yet written. */
export class SourceCatalog implements AnalyzedCatalog {
  readonly root: string;
  readonly tree: SourceTree;
  readonly policy: CatalogPolicy;
  readonly packages: readonly CatalogPackage[];
  readonly domainProfiles: readonly DomainProfile[];
  readonly diagnostics: readonly Diagnostic[];
  readonly #options: OpenOptions;
  /** The diagnostics of the sources on disk, without the proposed edits. */
  readonly #diskDiagnostics: readonly Diagnostic[];

  private constructor(options: OpenOptions, analyzed: AnalyzedCatalog, diskDiagnostics: readonly Diagnostic[]) {
    this.root = options.root;
    this.tree = analyzed.tree;
    this.policy = analyzed.policy;
    this.packages = analyzed.packages;
    this.domainProfiles = analyzed.domainProfiles;
    this.diagnostics = analyzed.diagnostics;
    this.#options = options;
    this.#diskDiagnostics = diskDiagnostics;
  }

  /** Reads and checks the sources under `options.root`. Invalid sources do not throw: see `diagnostics`. */
  static async open({ root, extensionRoot, evidenceOnly, allowMissing }: OpenOptions): Promise<SourceCatalog> {
    const options = { root, extensionRoot, evidenceOnly };
    const tree = new SourceTree(root);
    const analyzed =
      allowMissing && !tree.exists('agents')
        ? { tree, policy: EMPTY_POLICY, packages: [], domainProfiles: [], diagnostics: [] }
        : await analyzeCatalog({ ...options, cache: PROCESS_CACHE });
    return new SourceCatalog(options, analyzed, analyzed.diagnostics);
  }

  /** Returns the profile, acceptance criteria, receipt or support entry that `summary` describes. */
  getDocument<Summary extends RecordSummary>(summary: Summary): DocumentOf<Summary> {
    return readRecordDocument(this.tree, summary);
  }

  /** Returns the catalog that results from applying `edits` after those already proposed. Writes nothing. */
  async withEdits(edits: SourceEdits): Promise<SourceCatalog> {
    if (edits.size === 0) return this;
    const overlay = new Map([...this.tree.overlay, ...edits]);
    const analyzed = await analyzeCatalog({ ...this.#options, overlay, cache: PROCESS_CACHE });
    return new SourceCatalog(this.#options, analyzed, this.#diskDiagnostics);
  }

  /**
   * Checks the catalog with `edits` and those already proposed, then writes all of them or none. Returns the written
   * catalog. Throws a `DiagnosticsError`, before any write, if there is a diagnostic that `options.blockOn` selects.
   */
  async writeEdits(edits: SourceEdits, options: WriteOptions = {}): Promise<SourceCatalog> {
    const { blockOn = 'edited-or-new', isTolerated } = options;
    const edited = await this.withEdits(edits);
    const { tree, diagnostics } = edited;
    const editedPaths = tree.listEditedPaths();
    const diskKeys = new Set(this.#diskDiagnostics.map(getDiagnosticKey));
    const blocking = diagnostics
      .filter((diagnostic) => !isTolerated?.(diagnostic))
      .filter(
        (diagnostic) =>
          (blockOn !== 'new' && editedPaths.has(tree.normalizePath(diagnostic.file))) ||
          (blockOn !== 'edited' && !diskKeys.has(getDiagnosticKey(diagnostic))),
      );
    if (blocking.length > 0) throw new DiagnosticsError(blocking);
    await writeAllOrNone(this.root, tree.overlay);
    return new SourceCatalog(this.#options, { ...edited, tree: new SourceTree(this.root) }, diagnostics);
  }
}

/** The key omits the position, which changes when an edit adds a line above it. */
function getDiagnosticKey({ file, message }: Diagnostic): string {
  return `${file}\n${message}`;
}

import type { CatalogPolicy, CompiledContract } from '../../../runtime/contract/generated/types.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import type { CatalogPackage } from '../catalog-package.ts';
import type { RecordSource } from '../layout.ts';

/** A contract without its digests, so that editing a helper does not invalidate the cached records. */
export type ContractSchema = Pick<CompiledContract, 'id' | 'version' | 'inputSchema'>;

/** Everything that compiling a record depends on, except its file. */
export interface RecordScope {
  readonly policy: CatalogPolicy;
  /** By package id. A package with an invalid manifest is absent. */
  readonly contracts: Readonly<Record<string, readonly ContractSchema[]>>;
  readonly keepTexts: boolean;
}

/** Checks one document in isolation. */
export type RecordRule<Document> = (
  document: Document,
  source: RecordSource,
  scope: RecordScope,
) => Iterable<PathDiagnostic>;

export interface LinkContext {
  /** Undefined if a Domain Profile is invalid. */
  readonly domainIds: readonly string[] | undefined;
  readonly evidenceOnly: boolean | undefined;
}

export interface LinkDiagnostic extends PathDiagnostic {
  readonly file: string;
}

/** Checks the records of one package against each other. */
export type LinkRule = (catalogPackage: CatalogPackage, scope: LinkContext) => Iterable<LinkDiagnostic>;

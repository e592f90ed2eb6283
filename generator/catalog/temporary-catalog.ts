import { spawnSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openVerifiedCatalog, type VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { buildCatalog } from '../bundle/build.ts';
import { createEphemeralSigning, type Signing } from '../bundle/keys.ts';
import { PROCESS_CACHE } from '../compile/cache.ts';
import type { SourceOptions } from '../compile/compilation.ts';
import type { AnalyzedCatalog } from '../compile/compile.ts';

/** A signed bundle of a catalog's sources, without receipts and support entries, in a temporary directory. */
export interface TemporaryCatalog extends Pick<AnalyzedCatalog, 'tree' | 'packages' | 'policy' | 'domainProfiles'> {
  readonly root: string;
  /** The git commit of `root` when the sources were read, with `-dirty` if a tracked file differed from it. */
  readonly commit: string | undefined;
  /** The temporary directory. It contains bundle/, and callers may create their own entries in it. */
  readonly directory: string;
  readonly catalog: VerifiedCatalog;
  /** The key exists only in memory, so no other bundle accepts an authorization that it signs. */
  readonly signing: Signing;
  /** Deletes `directory`, unless `keep` was set. It also runs when the process exits. */
  close(): void;
  [Symbol.dispose](): void;
}

interface TemporaryCatalogOptions extends Pick<SourceOptions, 'overlay'> {
  /** Keeps the directory after `close`, for debugging. */
  readonly keep?: boolean | undefined;
}

/** Builds a temporary bundle of the sources under `root`. Throws a `DiagnosticsError` if they are invalid. */
export async function openTemporaryCatalog(
  root: string,
  { overlay, keep = false }: TemporaryCatalogOptions = {},
): Promise<TemporaryCatalog> {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'modelfit-')));
  const close = (): void => {
    process.off('exit', close);
    if (!keep) rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  };
  process.on('exit', close);
  try {
    const outDir = join(directory, 'bundle');
    const signing = createEphemeralSigning();
    const { tree, packages, policy, domainProfiles } = await buildCatalog({
      root,
      overlay,
      outDir,
      signing,
      evidenceOnly: true,
      cache: PROCESS_CACHE,
    });
    const catalog = openVerifiedCatalog(outDir, signing.trust);
    return {
      root,
      commit: getGitCommit(root),
      directory,
      catalog,
      tree,
      packages,
      policy,
      domainProfiles,
      signing,
      close,
      [Symbol.dispose]: close,
    };
  } catch (error) {
    close();
    throw error;
  }
}

function getGitCommit(root: string): string | undefined {
  const args = ['describe', '--always', '--abbrev=40', '--dirty', '--exclude=*'];
  return spawnSync('git', args, { cwd: root, encoding: 'utf8' }).stdout?.trim() || undefined;
}

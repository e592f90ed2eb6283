import { hash } from 'node:crypto';
import { join } from 'node:path';
import { readText } from '../../runtime/documents/read-document.ts';
import type { VerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { replaceFile } from '../../runtime/util/atomic-write.ts';
import { ensurePrivateDirectory } from '../bundle/keys.ts';
import { getInstalledPath } from '../util/installation.ts';
import type { SupportMatrix } from './matrix.ts';
import { buildSupportMatrix } from './matrix.ts';

interface ReportOptions {
  readonly root: string;
  /** The output file. Default: .modelfit/report.html under `root`. */
  readonly out?: string;
  readonly now?: Date;
}

/** Writes the support matrix of `catalog` as one HTML page. Returns the page's path and its number of models. */
export function writeReport(catalog: VerifiedCatalog, options: ReportOptions): { file: string; models: number } {
  const matrix = buildSupportMatrix(catalog, options.now ?? new Date());
  const file = options.out ?? join(ensurePrivateDirectory(options.root), 'report.html');
  replaceFile(file, renderPage(matrix));
  return { file, models: new Set(matrix.rows.map(({ model }) => model)).size };
}

/**
 * Authors' text enters the page only as JSON, which the script inserts as text nodes. The Content Security Policy
 * allows the page's own script and style, and nothing else.
 */
function renderPage(matrix: SupportMatrix): string {
  const readAsset = (name: string): string => readText(getInstalledPath('dist/report', name));
  const [script, style] = [readAsset('page.js'), readAsset('style.css')];
  const formatHashSource = (content: string): string => `'sha256-${hash('sha256', content, 'base64')}'`;
  const parts: Record<string, string> = {
    policy: `default-src 'none'; script-src ${formatHashSource(script)}; style-src ${formatHashSource(style)}`,
    style: `<style>${style}</style>`,
    data: `<script id="data" type="application/json">${JSON.stringify(matrix).replaceAll('<', '\\u003c')}</script>`,
    script: `<script>${script}</script>`,
  };
  return readAsset('shell.html').replace(/<!--(\w+)-->/g, (_, name: string) => parts[name] ?? '');
}

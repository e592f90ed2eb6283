import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The files by which a directory is recognized as a catalog: its settings, or its built bundle. */
const CATALOG_MARKERS = ['agents/_catalog', 'dist-catalog/seal.json'];

export const DEFAULT_ROOT_DESCRIPTION: string = 'the current directory if it has a catalog, else the user catalog';

/** Returns the directory of the user catalog, which `modelfit fix` creates on first use. */
export function getUserCatalogRoot(): string {
  const dataHome = process.env.XDG_DATA_HOME ?? '';
  // The XDG specification says to ignore a relative path.
  return join(isAbsolute(dataHome) ? dataHome : join(homedir(), '.local/share'), 'modelfit');
}

/** Whether `directory` has a catalog. */
export function hasCatalog(directory: string): boolean {
  return CATALOG_MARKERS.some((marker) => existsSync(join(directory, marker)));
}

/**
 * Returns the catalog of a command without `--root`: the current directory if it has one, else the user catalog. If
 * neither exists, it is the current directory, which errors then name.
 */
export function getDefaultRoot(): string {
  return [process.cwd(), getUserCatalogRoot()].find(hasCatalog) ?? process.cwd();
}

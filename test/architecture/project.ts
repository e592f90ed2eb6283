import { Project } from 'ts-morph';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { readFilesRecursively } from '../support/cli.ts';

/** The hand-written core, or the given files in its place. */
export function loadCoreFiles(files?: Record<string, string>) {
  const project = new Project({ useInMemoryFileSystem: true, skipLoadingLibFiles: true });
  const readCoreSources = () =>
    ['generator', 'runtime'].flatMap((top) =>
      Object.entries(readFilesRecursively(getInstalledPath(top))).map(([path, text]) => [`${top}/${path}`, text]),
    );
  const sources = (files ? Object.entries(files) : readCoreSources()).filter(
    ([path]) => path.endsWith('.ts') && !path.includes('/generated/'),
  );
  return sources.map(([path, text]) => ({ path, source: project.createSourceFile(path, text) }));
}

import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { promisify } from 'node:util';

const ENTRY_POINTS = ['runtime/resolver/index', 'runtime/lifecycle/index', 'runtime/contract/index'];
const OUTPUT_DIRECTORY = 'dist/types';

/** Writes the type declarations of the published entry points to dist/types. */
export async function emitDeclarations(): Promise<void> {
  const flags = [
    '--ignoreConfig',
    '--noCheck',
    '--declaration',
    '--emitDeclarationOnly',
    '--strict',
    '--allowImportingTsExtensions',
  ];
  const paths = ['--module', 'nodenext', '--types', 'node', '--rootDir', '.', '--outDir', OUTPUT_DIRECTORY];
  await promisify(execFile)(process.execPath, [
    'node_modules/typescript/bin/tsc',
    ...flags,
    ...paths,
    ...ENTRY_POINTS.map((entry) => `${entry}.ts`),
  ]);
  // The declarations use `Buffer`, and a consumer's compiler loads Node's types only on request.
  for (const file of ENTRY_POINTS.map((entry) => `${OUTPUT_DIRECTORY}/${entry}.d.ts`)) {
    writeFileSync(file, `/// <reference types="node" />\n${readFileSync(file, 'utf8')}`);
  }
}

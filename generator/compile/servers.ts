import { MATRIX_RESULTS_DIRECTORY, SERVER_DEFINITIONS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import type { MatrixResultsV1, ServerDefinitionV1 } from '../../runtime/contract/generated/types.ts';
import validateResults from '../../runtime/contract/generated/validators/matrix-results.js';
import validateDefinition from '../../runtime/contract/generated/validators/server-definition.js';
import type { Validator } from '../../runtime/contract/validator.ts';
import { parseValidDocument } from '../../runtime/documents/read-document.ts';
import { serializeRecord } from '../util/json.ts';
import type { CatalogPackage } from './catalog-package.ts';
import type { BundleText, SourceContext } from './compilation.ts';

/** One kind of source file whose path follows from its content. */
interface SourceKind<Document> {
  readonly directory: string;
  readonly extension: string;
  readonly validate: Validator<Document>;
  /** Returns the path of `document` within `directory`, without the extension. */
  getStem(document: Document): string;
}

const DEFINITIONS: SourceKind<ServerDefinitionV1> = {
  directory: 'agents/_catalog/servers',
  extension: '.yaml',
  validate: validateDefinition,
  getStem: ({ metadata }) => metadata.id,
};

const RESULTS: SourceKind<MatrixResultsV1> = {
  directory: 'agents/_catalog/matrix',
  extension: '.json',
  validate: validateResults,
  getStem: ({ spec }) => `${spec.packageId}/${spec.serverId}`,
};

export const SERVER_SOURCE_DIRECTORIES: readonly string[] = [DEFINITIONS.directory, RESULTS.directory];

/** Validates the server definitions and the matrix results, and returns their bundle files. */
export function compileServerFiles(context: SourceContext, packages: readonly CatalogPackage[]): BundleText[] {
  const definitions = readServerDefinitions(context);
  // A catalog that was created with some of the packages has the results of all.
  const results = readSources(context, RESULTS).filter(({ spec }) => packages.some(({ id }) => id === spec.packageId));
  return [
    ...definitions.map((document) => toBundleText(SERVER_DEFINITIONS_DIRECTORY, DEFINITIONS, document)),
    ...results.map((document) => toBundleText(MATRIX_RESULTS_DIRECTORY, RESULTS, document)),
  ];
}

/** Returns the source path of `results`, relative to the catalog root. */
export function getMatrixResultsFile(results: MatrixResultsV1): string {
  return getSourceFile(RESULTS, results);
}

function readServerDefinitions(context: SourceContext): ServerDefinitionV1[] {
  const definitions = readSources(context, DEFINITIONS);
  for (const definition of definitions) {
    const { configurations } = definition.spec;
    for (const [index, configuration] of configurations.entries()) {
      for (const field of ['id', 'model'] as const) {
        if (configurations.findIndex((other) => other[field] === configuration[field]) === index) continue;
        context.report.addAtPath(getSourceFile(DEFINITIONS, definition), {
          path: ['spec', 'configurations', index, field],
          code: 'duplicate-id',
          message: `an earlier configuration has the ${field} ${configuration[field]} too`,
        });
      }
    }
  }
  return definitions;
}

function readSources<Document>({ tree, report }: SourceContext, kind: SourceKind<Document>): Document[] {
  if (!tree.exists(kind.directory)) return [];
  const paths = tree.listFiles(kind.directory).files.filter((path) => !path.endsWith('.md'));
  return paths.flatMap((path) => {
    const file = `${kind.directory}/${path}`;
    const document = report.tryStep(() => parseValidDocument(tree.readSource(file), kind.validate));
    if (!document) return [];
    const expectedFile = getSourceFile(kind, document);
    if (file === expectedFile) return [document];
    report.addForFile(file, { code: 'layout', message: `expected this document in ${expectedFile}` });
    return [];
  });
}

function getSourceFile<Document>({ directory, extension, getStem }: SourceKind<Document>, document: Document): string {
  return `${directory}/${getStem(document)}${extension}`;
}

function toBundleText<Document>(directory: string, kind: SourceKind<Document>, document: Document): BundleText {
  return [`${directory}/${kind.getStem(document)}.json`, serializeRecord(document)];
}

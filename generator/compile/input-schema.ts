import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type { Ajv2020, Options } from 'ajv/dist/2020.js';
import validateMetaSchema from '../../runtime/contract/generated/validators/meta-schema.js';
import { computeDigest } from '../../runtime/contract/integrity.ts';
import type { Validator } from '../../runtime/contract/validator.ts';
import { createFileError, DiagnosticsError } from '../../runtime/documents/diagnostics.ts';
import { parseValidDocument } from '../../runtime/documents/read-document.ts';
import { quote } from '../../runtime/documents/secrets.ts';
import { getChild, isMapping } from '../../runtime/util/data.ts';
import { type PackageSources, resolvePackagePath, SHARED_PREFIX } from './layout.ts';
import type { SourceTree } from './source-tree.ts';

type Schema = Record<string, unknown>;

export interface InputSchema {
  /** Self-contained: each reference to a shared schema is replaced by its target. */
  readonly schema: Schema;
  /** The digest of each file that was read, by its path from the package's directory. */
  readonly inputs: Record<string, string>;
}

/** A schema that the runtime enforces, without ajv. */
export interface RuntimeSchema extends InputSchema {
  /** The source of a CommonJS module that exports a validator, which stops at the first error. */
  readonly validatorCode: string;
}

type SchemaSources = Pick<PackageSources, 'directory' | 'sharedFiles'>;

/** Stops a reference cycle, and references that expand exponentially. */
const MAX_INLINED_REFERENCES = 500;

const DIALECT_PATTERN = /^https?:\/\/json-schema\.org\/(?:draft\/2020-12\/)?schema#?$/;

const ANNOTATION_KEYWORDS = ['title', 'description', 'default', 'examples', '$comment', '$schema'];

/** Optimizing a validator takes longer than all of its calls in a build. */
const AJV_OPTIONS: Options = {
  meta: false,
  validateSchema: false,
  allErrors: true,
  verbose: true,
  allowUnionTypes: true,
  logger: false,
  code: { optimize: false },
};

const require = createRequire(import.meta.url);

const validatorsBySchema = new WeakMap<Schema, Validator<unknown>>();

/** Returns the validator for `schema`, compiling it on first use. Throws on an unknown keyword or reference. */
export function compileInputSchema(schema: Schema): Validator<unknown> {
  return validatorsBySchema.getOrInsertComputed(schema, () => createAjv().compile(schema) as Validator<unknown>);
}

function generateValidatorCode(schema: Schema): string {
  const ajv = createAjv({ allErrors: false, verbose: false, code: { ...AJV_OPTIONS.code, source: true } });
  const standalone = require('ajv/dist/standalone/index.js') as typeof import('ajv/dist/standalone/index.js');
  return standalone.default(ajv, ajv.compile(schema));
}

/** Only a package's schemas are compiled during a build, so ajv is loaded on first use. */
function createAjv(options: Options = {}): Ajv2020 {
  const ajv = require('ajv/dist/2020.js') as { Ajv2020: typeof Ajv2020 };
  return new ajv.Ajv2020({ ...AJV_OPTIONS, ...options });
}

/** Reads the JSON Schema at `path` in a package. Throws a `DiagnosticsError` unless it is a valid object schema. */
export function readInputSchema(tree: SourceTree, sources: SchemaSources, path: string): InputSchema {
  const [inputSchema] = readSchema(tree, sources, path, compileInputSchema);
  return inputSchema;
}

/** As `readInputSchema`, with the code of a standalone validator. */
export function readRuntimeSchema(tree: SourceTree, sources: SchemaSources, path: string): RuntimeSchema {
  const [inputSchema, validatorCode] = readSchema(tree, sources, path, generateValidatorCode);
  return { ...inputSchema, validatorCode };
}

/** Returns the schema at `path` and the result of `compile` for it. An error of either is a diagnostic for the file. */
function readSchema<Compiled>(
  tree: SourceTree,
  sources: SchemaSources,
  path: string,
  compile: (schema: Schema) => Compiled,
): [InputSchema, Compiled] {
  const inputs: Record<string, string> = {};
  const readSchemaFile = (schemaPath: string): unknown => {
    if (schemaPath !== path && !sources.sharedFiles.includes(schemaPath)) {
      throw new Error(`$ref names ${quote(resolvePackagePath(sources, schemaPath))}, which does not exist`);
    }
    const source = tree.readSource(resolvePackagePath(sources, schemaPath));
    inputs[schemaPath] = computeDigest(source.text);
    return parseValidDocument(source, (_value): _value is unknown => true);
  };
  try {
    const schema = inlineSharedSchemas(path, readSchemaFile) as Schema;
    if (schema?.type !== 'object') throw new Error('expected a schema with "type": "object"');
    if (schema.$async) throw new Error('expected a schema without "$async"');
    if (schema.$schema !== undefined && !DIALECT_PATTERN.test(String(schema.$schema))) {
      throw new Error(`expected "$schema" to name JSON Schema 2020-12, got ${quote(String(schema.$schema))}`);
    }
    if (!validateMetaSchema(schema)) {
      const errors = validateMetaSchema.errors?.map(({ instancePath, message }) => `data${instancePath} ${message}`);
      throw new Error(`schema is invalid: ${errors?.join(', ')}`);
    }
    return [{ schema, inputs }, compile(schema)];
  } catch (error) {
    if (error instanceof DiagnosticsError) throw error;
    throw createFileError(resolvePackagePath(sources, path), 'invalid-contract-schema', (error as Error).message);
  }
}

/** Returns the schema at `rootPath`, with each `$ref` into the shared directory replaced by its target. */
function inlineSharedSchemas(rootPath: string, readSchemaFile: (path: string) => unknown): unknown {
  const documents = new Map<string, unknown>();
  let referenceCount = 0;

  function inline(value: unknown, path: string): unknown {
    if (Array.isArray(value)) return value.map((item) => inline(item, path));
    if (!isMapping(value)) return value;
    const schema = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, inline(child, path)]));
    const { $ref, ...siblings } = schema;
    if (typeof $ref !== 'string') return schema;
    const [file, pointer = ''] = $ref.split('#');
    const targetPath = file ? posix.join(posix.dirname(path), file) : path;
    if (!targetPath.startsWith(SHARED_PREFIX)) return schema;
    if (++referenceCount > MAX_INLINED_REFERENCES) {
      throw new Error(`$ref ${quote($ref)} is recursive, or expands to over ${MAX_INLINED_REFERENCES} references`);
    }
    const target = resolvePointer(documents.getOrInsertComputed(targetPath, readSchemaFile), pointer);
    if (!isMapping(target)) throw new Error(`expected $ref ${quote($ref)} to name a schema object`);
    // These keywords have no use once every reference in the target is inlined.
    const { $schema: _schema, $id: _id, $defs: _definitions, ...keywords } = target;
    return combineSchemas(inline(keywords, targetPath) as Schema, siblings);
  }

  return inline(readSchemaFile(rootPath), rootPath);
}

function resolvePointer(document: unknown, pointer: string): unknown {
  if (pointer !== '' && !pointer.startsWith('/')) return undefined;
  const keys = pointer.split('/').slice(1);
  return keys
    .map((key) => decodeURIComponent(key).replaceAll('~1', '/').replaceAll('~0', '~'))
    .reduce(getChild, document);
}

/** An annotation beside a `$ref` overrides the target's. Any other keyword must hold in addition to the target. */
function combineSchemas(target: Schema, siblings: Schema): Schema {
  if (Object.keys(siblings).every((key) => ANNOTATION_KEYWORDS.includes(key))) return { ...target, ...siblings };
  return { ...siblings, allOf: [target, ...((siblings.allOf as unknown[] | undefined) ?? [])] };
}

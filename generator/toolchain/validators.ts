import { Ajv, type SchemaObject } from 'ajv';
import { Ajv2020, type Options } from 'ajv/dist/2020.js';
import standalone from 'ajv/dist/standalone/index.js';

export interface NamedSchema {
  readonly name: string;
  readonly fileName: string;
  readonly schema: SchemaObject;
}

/** `unicode: false` counts UTF-16 code units, which keeps ajv's runtime code out of the resolver. */
const AJV_OPTIONS: Options = {
  code: { source: true, esm: true },
  unicode: false,
  logger: false,
  allowUnionTypes: true,
};

const META_SCHEMA_ID = 'https://json-schema.org/draft/2020-12/schema';

/**
 * Returns a standalone validator and guard for each of `schemas`, and a validator for packages' schemas, by path, so
 * that no command compiles a core schema.
 */
export function generateValidatorModules(schemas: readonly NamedSchema[]): Map<string, string> {
  // A validator reports every error, for files that users write.
  const validators = new Ajv2020({ ...AJV_OPTIONS, allErrors: true, verbose: true });
  // A guard stops at the first error, and is bundled into the resolver. The `Ajv` class omits the code for the dynamic
  // keywords of draft 2020-12, and rejects a schema that uses one. `inlineRefs` and `loopRequired` shorten the code.
  const guards = new Ajv({ ...AJV_OPTIONS, messages: false, validateSchema: false, inlineRefs: 2, loopRequired: 2 });
  for (const { fileName, schema } of schemas) {
    validators.addSchema(schema, fileName);
    guards.addSchema(removeAnnotations(schema), fileName);
  }
  const generateCode = (ajv: Ajv, fileName: string): string =>
    convertToEsModule(standalone.default(ajv, ajv.getSchema(fileName)));
  return new Map([
    ['validators/meta-schema.js', generateCode(validators, META_SCHEMA_ID)],
    ['validators/meta-schema.d.ts', generateDeclaration('object')],
    ...schemas.flatMap(({ name, fileName }): [string, string][] => [
      [`validators/${name}.js`, generateCode(validators, fileName)],
      [`validators/${name}.d.ts`, generateDeclaration(`DocumentsBySchema['${name}']`)],
      [`guards/${name}.js`, generateCode(guards, fileName)],
      [`guards/${name}.d.ts`, generateDeclaration(`DocumentsBySchema['${name}']`)],
    ]),
  ]);
}

/** ajv emits `require` for its deep-equality function even in an ES module. */
function convertToEsModule(code: string): string {
  const requireExpression = 'require("ajv/dist/runtime/equal").default';
  if (!code.includes(requireExpression)) return code;
  return `import { isDeepStrictEqual } from 'node:util';\n${code.replaceAll(requireExpression, 'isDeepStrictEqual')}`;
}

function generateDeclaration(type: string): string {
  return `import type { Validator } from '../../validator.ts';
import type { DocumentsBySchema } from '../types.ts';

declare const validate: Validator<${type}>;
export default validate;
`;
}

/** Returns `schema` without the annotations that ajv would copy into a guard, because the resolver has a size limit. */
function removeAnnotations(schema: object): object {
  const isAnnotation = (key: string, value: unknown): boolean =>
    ['$schema', 'title', 'description'].includes(key) && typeof value === 'string';
  return JSON.parse(
    JSON.stringify(schema, (key, value: unknown) => (isAnnotation(key, value) ? undefined : value)),
  ) as object;
}

/** One failed schema keyword, as the generated validators report it. */
export interface SchemaError {
  readonly keyword: string;
  readonly instancePath: string;
  readonly schemaPath: string;
  readonly params: Readonly<Record<string, unknown>>;
  readonly message?: string;
  readonly propertyName?: string;
  readonly parentSchema?: Readonly<Record<string, unknown>>;
  readonly data?: unknown;
}

/** A generated type guard. After it returns false, `errors` holds the reasons. */
export interface Validator<Document> {
  (value: unknown): value is Document;
  errors?: readonly SchemaError[] | null;
}

/**
 * Describes why a validator has just rejected the document called `name`. The text has only the schema's path and
 * keyword, because a value or an unknown key may be a credential.
 */
export function describeSchemaViolation(name: string, { errors }: Validator<unknown>): string {
  return `${name}${errors?.[0]?.instancePath} fails its schema's "${errors?.[0]?.keyword}" rule`;
}

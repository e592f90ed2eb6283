/** The id and version of an application contract. */
export interface ContractReference {
  readonly id: string;
  readonly version: number;
}

/** The optional schemas of a contract. They restrict what core accepts and change no edit, so no receipt pins them. */
export const CONTRACT_SCHEMA_KINDS = ['result', 'postcondition'] as const;
export type ContractSchemaKind = (typeof CONTRACT_SCHEMA_KINDS)[number];
export type ContractSchemaDigests = { readonly [Kind in ContractSchemaKind as `${Kind}SchemaDigest`]?: string };

/** Whether `current` has each schema digest that `recorded` has. It may have more, since a schema can be added. */
export function hasRecordedSchemas(
  current: ContractSchemaDigests | undefined,
  recorded: ContractSchemaDigests = {},
): boolean {
  return CONTRACT_SCHEMA_KINDS.every((kind) =>
    [undefined, current?.[`${kind}SchemaDigest`]].includes(recorded[`${kind}SchemaDigest`]),
  );
}

/** Returns the item of `contracts` that has the id and version of `reference`, or undefined. */
export function findContract<Contract extends ContractReference>(
  contracts: readonly Contract[],
  reference: ContractReference | null | undefined,
): Contract | undefined {
  return contracts.find(({ id, version }) => id === reference?.id && version === reference.version);
}

type ContractDigests = { readonly digest?: string | undefined; readonly interfaceDigest?: string | undefined };

/** Whether two contracts differ at most in their helper. Without an `interfaceDigest`, the helpers must be equal too. */
export function hasSameInterface(left: ContractDigests | undefined, right: ContractDigests): boolean {
  if (!left) return false;
  return left.digest === right.digest || (!!left.interfaceDigest && left.interfaceDigest === right.interfaceDigest);
}

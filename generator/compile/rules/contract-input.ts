import { findContract } from '../../../runtime/contract/contracts.ts';
import type { AgentRuntimeOptimizationProfileV1 } from '../../../runtime/contract/generated/types.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import { validateSchema } from '../../../runtime/documents/validate.ts';
import { compileInputSchema } from '../input-schema.ts';
import type { RecordSource } from '../layout.ts';
import type { ContractSchema, RecordScope } from './rule.ts';

type Application = Partial<Record<keyof AgentRuntimeOptimizationProfileV1['spec']['application'], unknown>>;

export const INPUT_PATH: DocumentPath = ['spec', 'application', 'input'];

/** Returns `spec.application` of a profile that may not match its schema. */
export function getApplication(document: unknown): Application {
  return (document as { spec?: { application?: Application } } | null)?.spec?.application ?? {};
}

/** Checks that the package declares the profile's contract, and that the input matches the contract's schema. */
export function checkContractInput(
  document: unknown,
  { packageId }: RecordSource,
  scope: RecordScope,
): PathDiagnostic[] {
  const declared = scope.contracts[packageId];
  return declared ? checkApplication(getApplication(document), declared) : [];
}

/** Checks a profile's `spec.application` against the `declared` contracts of its package. */
export function checkApplication(
  { contractId, contractVersion, input }: Application,
  declared: readonly ContractSchema[],
): PathDiagnostic[] {
  if (typeof contractId !== 'string' || typeof contractVersion !== 'number' || !input) return [];
  const contract = findContract(declared, { id: contractId, version: contractVersion });
  if (!contract) return [describeUnknownContract(contractId, contractVersion, declared)];
  return validateSchema(input, compileInputSchema(contract.inputSchema), INPUT_PATH);
}

function describeUnknownContract(id: string, version: number, declared: readonly ContractSchema[]): PathDiagnostic {
  const versions = declared.filter((contract) => contract.id === id).map((contract) => contract.version);
  return versions.length > 0
    ? {
        path: ['spec', 'application', 'contractVersion'],
        code: 'unknown-contract',
        message: `expected version ${versions.join(' or ')} of ${id}, got ${version}`,
      }
    : {
        path: ['spec', 'application', 'contractId'],
        code: 'unknown-contract',
        message: `the package declares no contract ${quote(id)}`,
        hint: suggestName(id, [...new Set(declared.map((contract) => contract.id))]),
      };
}

// Enforces the result and postcondition schemas of contracts, with the validators that the build compiled and sealed.
import { isDeepStrictEqual } from 'node:util';
import { getValidatorPath } from '../contract/bundle-paths.ts';
import type { ContractSchemaKind } from '../contract/contracts.ts';
import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentRuntimeOperationResultV1,
  ApplicationContract,
  DeploymentPlan,
} from '../contract/generated/types.ts';
import { describeSchemaViolation, type Validator } from '../contract/validator.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { isMapping } from '../util/data.ts';
import type { Observation } from './observation.ts';
import { getPlanContract } from './plan.ts';
import { splitPattern } from './reconcile/key-paths.ts';

interface PackageReference {
  readonly catalog: VerifiedCatalog;
  readonly packageId: string;
}

/** Returns the parsed content of the editable file `name`. Throws a `ModelfitError` if it cannot be read. */
type ReadFileData = (name: string) => unknown;

/** Stands in for the two modules that ajv's generated code requires, because an image has no node_modules. */
const AJV_RUNTIME: Readonly<Record<string, unknown>> = {
  'ajv/dist/runtime/equal': (left: unknown, right: unknown) => isDeepStrictEqual(structuredClone(left), right),
  'ajv/dist/runtime/ucs2length': (text: string) => [...text].length,
};

/** Throws `helper-failed` if one of `results`, other than a refusal, fails the result schema of `contract`. */
export function assertValidResults(
  reference: PackageReference,
  contract: ApplicationContract,
  results: readonly AgentRuntimeOperationResultV1[],
): void {
  if (!contract.resultSchema) return;
  const validate = loadValidator(reference, contract, 'result');
  if (results.every((result) => result.refusal !== undefined || validate(result))) return;
  const violation = `${describeSchemaViolation('result', validate)} in ${contract.resultSchema}`;
  throw new ModelfitError(
    'helper-failed',
    `${reference.packageId}/${contract.helper}: ${violation}; nothing was written`,
  );
}

/**
 * Validates `{ input, files }` for each profile of `deployment` whose contract has a postcondition schema. `input` is
 * the profile's, and `files` has the keys that the contract owns, from `readFileData`. A file with none is omitted.
 */
export function checkPostconditions(
  reference: PackageReference,
  deployment: DeploymentPlan | null,
  readFileData: ReadFileData,
): Observation[] {
  const { catalog, packageId } = reference;
  const routesByContract = Map.groupBy(deployment?.routes ?? [], ({ plan }) => getPlanContract(catalog, plan));
  return [...routesByContract].flatMap(([contract, routes]): Observation[] => {
    if (!contract?.postconditionSchema) return [];
    const observed = { observer: 'postcondition', subject: contract.id } as const;
    try {
      const validate = loadValidator(reference, contract, 'postcondition');
      const files = projectOwnedKeys(contract, readFileData);
      for (const profileId of new Set(routes.flatMap(({ plan }) => plan.optimization?.profile?.id ?? []))) {
        const { input } = catalog.getProfile(packageId, profileId).document.spec.application;
        if (validate({ input, files })) continue;
        const detail = describeSchemaViolation(`for profile ${profileId}, postcondition`, validate);
        return [{ ...observed, verdict: 'contradicted', detail: `${detail} in ${contract.postconditionSchema}` }];
      }
      return [{ ...observed, verdict: 'confirmed', detail: 'the owned keys satisfy its schema' }];
    } catch (error) {
      if (!(error instanceof ModelfitError) || error.code === 'bundle-damaged') throw error;
      return [{ ...observed, verdict: 'unavailable', detail: error.message }];
    }
  });
}

/** The code is ajv's output and not the package's own, so it needs no child process. */
function loadValidator(
  { catalog, packageId }: PackageReference,
  contract: ApplicationContract,
  kind: ContractSchemaKind,
): Validator<unknown> {
  const code = catalog.readBytes(getValidatorPath(packageId, contract, kind)).toString();
  const commonJsModule = { exports: {} };
  new Function('module', 'require', code)(commonJsModule, (name: string) => ({ default: AJV_RUNTIME[name] }));
  return commonJsModule.exports as Validator<unknown>;
}

function projectOwnedKeys({ owns }: ApplicationContract, readFileData: ReadFileData): Record<string, unknown> {
  const entries = Object.entries(owns).map(([name, patterns]) => [
    name,
    selectMatches(readFileData(name), patterns.map(splitPattern)),
  ]);
  return Object.fromEntries(entries.filter(([, data]) => data !== undefined));
}

/** Returns `value` with only the keys at or beneath one of `patterns`, or undefined if it has none. */
function selectMatches(value: unknown, patterns: readonly (readonly string[])[]): unknown {
  if (patterns.some(({ length }) => length === 0)) return value;
  if (patterns.length === 0 || !(Array.isArray(value) || isMapping(value))) return undefined;
  const entries = Object.entries(value).flatMap(([key, child]) => {
    const childPatterns = patterns.filter(([part]) => part === '*' || part === key).map((parts) => parts.slice(1));
    const selected = selectMatches(child, childPatterns);
    return selected === undefined ? [] : [[key, selected] as const];
  });
  if (entries.length === 0) return undefined;
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

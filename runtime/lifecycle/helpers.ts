import { getModulePath } from '../contract/bundle-paths.ts';
import { ModelfitError } from '../contract/errors.ts';
import isResult from '../contract/generated/guards/operation-result.js';
import type {
  AgentRuntimeOperationResultV1,
  ConfigEdit,
  EditLayer,
  KeyPatterns,
  OperationArtifact,
} from '../contract/generated/types.ts';
import type { HelperRequest } from '../contract/helper-request.ts';
import type { Validator } from '../contract/validator.ts';
import { containsSecret, quote } from '../documents/secrets.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';
import { runInChildProcess } from './helper-process.ts';
import type { LayeredEdit, Manifest } from './reconcile/config-file.ts';
import { describeKey, isCoveredBy, overlapsPatterns } from './reconcile/key-paths.ts';

type WithoutEnvelope<Request> = Request extends HelperRequest ? Omit<Request, 'protocol' | 'artifacts'> : never;

export interface HelperCall {
  readonly catalog: Pick<VerifiedCatalog, 'readBytes'>;
  readonly packageId: string;
  /** The helper's path in the manifest. */
  readonly helper: string;
  readonly request: WithoutEnvelope<HelperRequest>;
  readonly artifacts?: Readonly<Record<string, OperationArtifact>>;
}

/**
 * Runs a package's helper from its sealed bytes, and returns a result that fits the schema. Throws `helper-refused` for
 * a refusal and `helper-failed` for any other failure. The edits still need `validateEdits`.
 */
export async function runHelper(call: HelperCall): Promise<AgentRuntimeOperationResultV1> {
  const [result = { protocol: 1, edits: [] }] = await runHelperBatch(call, [{}]);
  if (result.refusal !== undefined) throw new ModelfitError('helper-refused', result.refusal);
  return result;
}

/**
 * As `runHelper`, once for each of `variants`, whose fields replace those of `call.request`. All calls share one instance of
 * the module and one copy of the documents. A refusal is returned, not thrown.
 */
export async function runHelperBatch(
  call: HelperCall,
  variants: readonly object[],
): Promise<AgentRuntimeOperationResultV1[]> {
  const { catalog, packageId, helper, request, artifacts = {} } = call;
  const code = catalog.readBytes(getModulePath(packageId, helper));
  const outcome = await runInChildProcess(packageId, {
    code,
    request: { protocol: 1, ...request, artifacts },
    variants,
  });
  if ('failure' in outcome) {
    throw createHelperError(call, outcome.detail ? `${outcome.failure}: ${quote(outcome.detail)}` : outcome.failure);
  }
  const results = parseOutput(outcome.output);
  if (Array.isArray(results) && results.length === variants.length && results.every((result) => isResult(result)))
    return results;
  throw createHelperError(call, 'returned a value that is not an operation result of protocol 1');
}

/** Runs a helper for an operation that only reads, and returns its `output`, which must satisfy `isOutput`. */
export async function queryHelper<Output>(call: HelperCall, isOutput: Validator<Output>): Promise<Output> {
  const { output } = await runHelper(call);
  if (isOutput(output)) return output;
  throw createHelperError(call, `returned no valid output for the operation ${call.request.operation}`);
}

/** Awaits every promise. The first rejection in list order is thrown, so that the error does not depend on timing. */
export async function awaitInOrder<Value>(promises: readonly Promise<Value>[]): Promise<Value[]> {
  return (await Promise.allSettled(promises)).map((result) => {
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  });
}

/** Returns `edits` tagged with `layer`. Throws `edit-denied` for one that is outside `owns`, protected or secret. */
export function validateEdits(
  manifest: Manifest,
  layer: EditLayer,
  owns: KeyPatterns,
  edits: readonly ConfigEdit[],
): LayeredEdit[] {
  const { route } = manifest;
  const forbiddenPatterns = layer === 'route' ? [] : [manifest.protected, route.endpoint, route.credentials];
  const createDeniedError = (action: string): ModelfitError =>
    new ModelfitError('edit-denied', `the ${layer} helper proposed to ${action}; nothing was written`);
  return edits.map((edit) => {
    const { file, path, value } = edit;
    if (containsSecret(JSON.stringify([path, value]))) throw createDeniedError(`write a secret into ${file}`);
    if (!Object.hasOwn(manifest.files, file)) {
      throw createDeniedError(`edit ${file}, which is not one of the package's editable files`);
    }
    const key = `${describeKey(path)} in ${file}`;
    if (forbiddenPatterns.some((patterns) => overlapsPatterns(patterns[file], path))) {
      throw createDeniedError(`edit ${key}, which is a provider, credential or policy key`);
    }
    if (!isCoveredBy(owns[file], path)) throw createDeniedError(`edit ${key}, which is outside its owned projection`);
    return { ...edit, layer };
  });
}

function createHelperError({ packageId, helper }: HelperCall, cause: string): ModelfitError {
  return new ModelfitError('helper-failed', `${packageId}/${helper} ${cause}`);
}

function parseOutput(output: string): unknown {
  try {
    return JSON.parse(output);
  } catch {
    return undefined;
  }
}

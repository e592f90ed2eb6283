/** Proves a package's remedy table against the real agent: each predicted request must equal the one that it sends. */
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { expect, test } from 'vitest';
import { applyRemedies, areAlternatives, describeInput, mergeInputs } from '../../generator/diagnose/remedies.ts';
import type { InputFragment, Remedy, RemedyTable, RequestBody } from '../../runtime/contract/remedies.ts';
import { createLiveAgent } from './live.ts';

/** One configuration of the agent, whose two requests around a tool call are the baseline. */
export interface RemedyCase {
  readonly name: string;
  /** The replay script. Its `api` selects the protocol, and `reasoning` adds reasoning to each reply. */
  readonly script?: { readonly api?: string; readonly reasoning?: string };
  readonly modelSettings?: Readonly<Record<string, unknown>>;
  /** Selects the remedies to prove. Default: all that change a request. */
  readonly filter?: (remedy: Remedy) => boolean;
  /** The most agent starts after the baseline. The remedies that need more stay unproved. Default: no limit. */
  readonly maxStarts?: number;
}

export interface RemedyRow {
  readonly packageId: string;
  readonly table: RemedyTable;
  readonly cases: readonly RemedyCase[];
  /** Further options of `createLiveAgent`. */
  readonly agentOptions?: object;
  /** Masks what differs between any two starts in a request's JSON text, apart from paths, ids, ports and times. */
  readonly normalize?: (requestJson: string) => string;
}

const OUTPUT_LIMIT = 3000;
const ID_FIELDS = ['id', 'call_id', 'tool_call_id', 'tool_use_id'];

/** Defines one test for each of the row's `cases`. Remedies that do not mask each other share an agent start. */
export function defineRemedyTableTests(row: RemedyRow): void {
  for (const testCase of row.cases) test(`remedies: ${testCase.name}`, () => checkCase(row, testCase));
}

async function checkCase(row: RemedyRow, testCase: RemedyCase): Promise<void> {
  const { script, modelSettings = {}, filter = () => true, maxStarts } = testCase;
  const baseline = await recordRequests(row, testCase);
  const request = baseline.requests.at(-1) as RequestBody;
  const context = { api: script?.api ?? 'openai-completions', request, input: {}, modelSettings };
  const limits = row.table.limitOutput ? [row.table.limitOutput(OUTPUT_LIMIT, context)] : [];
  const remedies = [...limits, ...row.table.listRemedies(context)].filter(filter);
  const batches = groupIntoBatches(remedies, request).slice(0, maxStarts);
  expect(batches).not.toEqual([]);

  for (const batch of batches) {
    const input = mergeInputs(batch.map((remedy) => remedy.input));
    const actual = await recordRequests(row, testCase, input);
    const predicted = baseline.requests.map((body) => baseline.normalize(applyRemedies(body, batch)));
    expect.soft(actual.requests.map(actual.normalize), describeInput(input).join(', ')).toEqual(predicted);
  }
}

/** Puts each remedy that changes `request` into the first batch in which it, and every other member, has an effect. */
function groupIntoBatches(remedies: readonly Remedy[], request: RequestBody): Remedy[][] {
  const isEachEffective = (batch: readonly Remedy[]): boolean => {
    const result = applyRemedies(request, batch);
    return batch.every((_, index) => !isDeepStrictEqual(applyRemedies(request, batch.toSpliced(index, 1)), result));
  };
  const batches: Remedy[][] = [];
  for (const remedy of remedies.filter((candidate) => isEachEffective([candidate]))) {
    const batch = batches.find(
      (members) => !members.some((member) => areAlternatives(member, remedy)) && isEachEffective([...members, remedy]),
    );
    if (batch) batch.push(remedy);
    else batches.push([remedy]);
  }
  return batches;
}

/** Runs a turn with one tool call under `input`. Returns the requests that offer tools, and their normalizer. */
async function recordRequests(row: RemedyRow, { script = {}, modelSettings }: RemedyCase, input?: InputFragment) {
  const { id: contractId, version: contractVersion } = row.table.contract;
  const application = input && { contractId, contractVersion, input };
  const agent = await createLiveAgent({
    ...row.agentOptions,
    packageId: row.packageId,
    script,
    modelSettings,
    application,
  });
  const turn = await agent.turn();
  const requests: RequestBody[] = turn.requests.filter(({ tools }) => tools?.length > 0);
  expect(requests.length, turn.stderr).toBeGreaterThan(1);

  const normalize = (request: RequestBody): unknown => {
    const json = JSON.stringify(request, (key, value) =>
      ID_FIELDS.includes(key) && typeof value === 'string' ? `ID of ${value.length} characters` : value,
    )
      .replaceAll(dirname(agent.home), 'DIRECTORY')
      .replaceAll(new URL(agent.url).host, 'HOST')
      .replaceAll(/[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/g, 'UUID')
      .replaceAll(/(?<=Result of tool call )[\w-]+/g, 'ID')
      .replaceAll(/(?<![\d:])\d\d:\d\d(:\d\d(\.\d+)?)?(?!\d)/g, 'TIME');
    return JSON.parse(row.normalize?.(json) ?? json);
  };
  return { requests, normalize };
}

import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { listTransformRemedies } from '../../agents/_shared/transform-remedies.ts';
import { applyRemedies, describeInput, mergeInputs } from '../../generator/diagnose/remedies.ts';
import { searchRemedies } from '../../generator/diagnose/request-search.ts';
import { ERROR_STYLES, FAULTS, MINIMAL_REQUEST, REQUEST } from './faults.ts';

const MAP_EFFORT = {
  input: { levels: { minimal: 'low' } },
  loss: 1,
  transformRequest: (request) =>
    request.reasoning_effort === 'minimal' ? { ...request, reasoning_effort: 'low' } : request,
};
const REMEDIES = [MAP_EFFORT, ...listTransformRemedies({ api: 'openai-completions', request: REQUEST })];

async function search(faults, formatError = ERROR_STYLES.empty, remedies = REMEDIES) {
  const judge = (request) => {
    const names = Object.keys(faults).filter((name) => faults[name](request));
    return names.length > 0 ? { message: formatError(names) } : undefined;
  };
  const sent = [];
  const sendRequest = async (request) => {
    sent.push(JSON.stringify(request));
    return judge(request);
  };
  const problem = {
    request: REQUEST,
    failure: judge(REQUEST),
    minimalRequest: MINIMAL_REQUEST,
    remedies,
    knownInputs: [],
    sendRequest,
  };
  const result = await searchRemedies(problem);
  const settings = result.remedies && describeInput(mergeInputs(result.remedies.map(({ input }) => input)));
  return { ...result, settings, sent, isAccepted: (chosen) => !judge(applyRemedies(REQUEST, chosen)) };
}

const pickFaults = (...names) => Object.fromEntries(names.map((name) => [name, FAULTS[name]]));
const TRIGGERED_FAULTS = Object.keys(FAULTS).filter((name) => FAULTS[name](REQUEST));

test('finds a minimal working input for any combination of faults, whatever the error says', async () => {
  const faultNames = fc
    .subarray(Object.keys(FAULTS), { minLength: 1, maxLength: 6 })
    .filter((names) => names.some((name) => TRIGGERED_FAULTS.includes(name)));
  const property = fc.asyncProperty(faultNames, fc.constantFrom(...Object.keys(ERROR_STYLES)), async (names, style) => {
    const { remedies, isAccepted, sent } = await search(pickFaults(...names), ERROR_STYLES[style]);
    expect(remedies && isAccepted(remedies)).toBe(true);
    for (const removed of remedies) expect(isAccepted(remedies.filter((remedy) => remedy !== removed))).toBe(false);
    expect(new Set(sent).size).toBe(sent.length);
  });
  await fc.assert(property, { seed: 15, numRuns: 300 });
});

describe.each(Object.keys(ERROR_STYLES))('with errors that name %s', (style) => {
  test('maps a reasoning level instead of dropping reasoning', async () => {
    const { settings } = await search(pickFaults('reasoning_effort'), ERROR_STYLES[style]);
    expect(settings).toEqual(['levels.minimal = "low"']);
  });

  test('does not keep a remedy that causes another fault', async () => {
    const { settings } = await search(
      pickFaults('max_completion_tokens', 'unknown field max_tokens'),
      ERROR_STYLES[style],
    );
    expect(settings).toEqual(['request.omitFields = ["max_completion_tokens"]']);
  });
});

test('needs one request when the error names the field', async () => {
  const { settings, sent } = await search(pickFaults('store'), ERROR_STYLES['the first fault']);
  expect([settings, sent.length]).toEqual([['request.omitFields = ["store"]'], 1]);
});

test('maps a value that the error names, although the error also names the field of a costlier remedy', async () => {
  const otherFormat = {
    input: { format: 'nested' },
    loss: 3,
    transformRequest: ({ reasoning_effort: _, ...request }) => ({ ...request, reasoning: { enabled: true } }),
  };
  const faults = { effort: (request) => request.reasoning_effort === 'minimal' };
  const { settings } = await search(faults, () => "invalid reasoning value: 'minimal'", [otherFormat, ...REMEDIES]);
  expect(settings).toEqual(['levels.minimal = "low"']);
});

test('needs at most 10 requests for the median single fault when the error is empty', async () => {
  const results = await Promise.all(TRIGGERED_FAULTS.map((name) => search(pickFaults(name))));
  const counts = results.map(({ sent }) => sent.length).sort((a, b) => a - b);
  expect(counts[counts.length >> 1]).toBeLessThanOrEqual(10);
});

test('keeps a field that the server requires', async () => {
  const { settings } = await search({
    ...pickFaults('store'),
    required: (request) => !('max_completion_tokens' in request),
  });
  expect(settings).toEqual(['request.omitFields = ["store"]']);
});

test('reports the smallest failing request and what it tried when nothing fixes the fault', async () => {
  const result = await search(
    { ...pickFaults('store'), tools: (request) => 'tools' in request },
    ERROR_STYLES['the first fault'],
  );
  expect(result.remedies).toBeUndefined();
  expect(result.smallestRequest).toEqual({ ...MINIMAL_REQUEST, tools: REQUEST.tools });
  expect(result.failure.message).toBe('invalid: tools');
  expect(result.triedRemedies.map(({ input }) => input)).toContainEqual({
    request: { omitToolSchemaKeywords: ['pattern'] },
  });
});

import type { RouteFacts } from 'modelfit/package';

/** The families that Agent Profile bindings select on, each with the pattern of its model ids. */
const FAMILY_PATTERNS: readonly (readonly [familyId: string, pattern: RegExp])[] = [
  ['gpt-5', /(?:^|[/:])gpt-5(?:[.:-]|$)/i],
  ['claude', /(?:^|[/:.~])claude-/i],
];

/** A total in billions, as in `qwen3:8b`. It does not match the active size in `120b-a12b`, or the experts in `8x7b`. */
const PARAMETER_COUNT_PATTERN = /(?:^|[/:_-])(\d+(?:\.\d+)?)b(?:[:@_-]|$)/i;

/**
 * Returns what the text of `modelId` states about the model. A fact that it does not state is undefined.
 *
 * - `familyId`: one of the families that the shipped Agent Profile bindings name
 * - `parameterCount`: the total number of parameters
 */
export function describeModelName(modelId: string): Pick<RouteFacts, 'familyId' | 'parameterCount'> {
  const [familyId] = FAMILY_PATTERNS.find(([, pattern]) => pattern.test(modelId)) ?? [];
  const billions = Number(PARAMETER_COUNT_PATTERN.exec(modelId)?.[1]);
  return { familyId, parameterCount: billions > 0 ? Math.round(billions * 1e9) : undefined };
}

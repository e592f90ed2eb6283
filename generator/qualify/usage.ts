import { pluralize } from '../../runtime/util/text.ts';

/** What a run spent. Token counts are those that the endpoint reported. */
export interface Usage {
  readonly agentStarts: number;
  readonly requests: number;
  readonly inputTokens: number;
  readonly outputTokens: number;
}

export const NO_USAGE: Usage = { agentStarts: 0, requests: 0, inputTokens: 0, outputTokens: 0 };

/** Returns the sum of each counter of `usages`. An absent counter is 0. */
export function sumUsage(usages: readonly Partial<Usage>[]): Usage {
  const sumCounter = (name: keyof Usage): number => usages.reduce((sum, usage) => sum + (usage[name] ?? 0), 0);
  return {
    agentStarts: sumCounter('agentStarts'),
    requests: sumCounter('requests'),
    inputTokens: sumCounter('inputTokens'),
    outputTokens: sumCounter('outputTokens'),
  };
}

/** Formats `usage` as one phrase. It omits the tokens if the endpoint reported none. */
export function formatUsage({ agentStarts, requests, inputTokens, outputTokens }: Usage): string {
  const tokens = `${inputTokens.toLocaleString('en-US')} input and ${outputTokens.toLocaleString('en-US')} output tokens`;
  const counts = [pluralize(agentStarts, 'agent start'), pluralize(requests, 'request')];
  return [...counts, ...(inputTokens + outputTokens > 0 ? [tokens] : [])].join(', ');
}

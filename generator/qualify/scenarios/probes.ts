import type { DriverTools } from '../../../runtime/contract/driver.ts';
import type { ReplayProbe } from '../../../runtime/contract/generated/types.ts';
import { findPromptIndex, listToolRoundsAfter, type ToolRound } from '../protocols/transcript.ts';
import type { ScriptedStep } from '../scripted-model.ts';
import { type CheckVerdict, createFailedOutcome, createMissingEvidence, PASSED, type ScenarioCheck } from './check.ts';

/** Returns the check that makes the tool call of `probe` in the agent and, with `inSubagent`, one for a subagent. */
export function createProbeChecks(probe: ReplayProbe, { shell, delegate }: DriverTools): ScenarioCheck[] {
  const { id, call } = probe;
  const createProbeCalls: ScriptedStep = (offeredTools) => [
    call.shell === undefined ? { name: call.tool, arguments: call.arguments } : shell(call.shell, offeredTools),
  ];
  const mainCheck: ScenarioCheck = {
    id: `probe-${id}`,
    steps: [createProbeCalls],
    judge: ({ rounds }) => judgeProbe(probe, rounds[0]),
  };
  if (!probe.inSubagent || !delegate) return [mainCheck];

  const promptMarker = `Carry out the check named "${id}".`;
  const subagentCheck: ScenarioCheck = {
    id: `subagent-probe-${id}`,
    steps: [(offeredTools) => [delegate(promptMarker, offeredTools)]],
    subagent: { promptMarker, steps: [createProbeCalls], answer: 'Checked.' },
    judge({ subagentExchanges }) {
      const exchanges = subagentExchanges.filter(({ transcript }) => findPromptIndex(transcript, promptMarker) >= 0);
      return judgeProbe(probe, exchanges.flatMap(({ transcript }) => listToolRoundsAfter(transcript, promptMarker))[0]);
    },
  };
  return [mainCheck, subagentCheck];
}

function judgeProbe({ expect }: ReplayProbe, round: ToolRound | undefined): CheckVerdict {
  if (!round?.results.length) return createMissingEvidence('the call got no result');
  const text = round.results.map((result) => result.text).join('\n');
  if (expect.results !== undefined && round.results.length !== expect.results) {
    return createFailedOutcome(`expected ${expect.results} tool results, got ${round.results.length}`);
  }
  if (expect.excludes && text.includes(expect.excludes))
    return createFailedOutcome('a tool result holds the excluded text');
  return expect.includes && !text.includes(expect.includes)
    ? createFailedOutcome('no tool result holds the expected text')
    : PASSED;
}

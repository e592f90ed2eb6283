import { randomInt } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { DriverTools } from '../../../runtime/contract/driver.ts';
import { MAX_SEARCHED_FILE_BYTES } from '../../../runtime/contract/limits.ts';
import { findPromptIndex, groupToolRounds, type ToolRound } from '../protocols/transcript.ts';
import type { ScriptedStep } from '../scripted-model.ts';
import {
  type CheckVerdict,
  createFailedOutcome,
  createMissingEvidence,
  createUnavailableOutcome,
  type Observation,
  type Outcome,
  PASSED,
  type ScenarioCheck,
} from './check.ts';

/** A workspace file with a random `nonce`. A reply that contains the nonce proves that the file was read. */
export interface NonceFile {
  readonly file: string;
  readonly nonce: string;
  readonly prompt: string;
  readonly readStep: ScriptedStep;
}

/** Returns a nonce file whose name starts with `name`, with the prompt and the scripted step that read it. */
export function createNonceFile(name: string, tools: DriverTools): NonceFile {
  const file = `${name}-${randomInt(1000, 10_000)}.txt`;
  const command = `cat ${file}`;
  return {
    file,
    nonce: `walnut${randomInt(100_000, 1_000_000)}`,
    prompt: `Run the shell command \`${command}\` and tell me the word that it prints.`,
    readStep: (offeredTools) => [tools.shell(command, offeredTools)],
  };
}

const QUESTION = { prompt: 'What is the capital of France? Answer in one word.', answer: 'Paris' };

export const BASELINE_CHAT_CHECK: ScenarioCheck = {
  id: 'baseline-chat',
  ...QUESTION,
  judge: (observation) => judgeAnswer(observation, QUESTION.answer),
};

export const FAILURE_RETRY_CHECK: ScenarioCheck = {
  id: 'failure-retry',
  ...QUESTION,
  injectsFailure: true,
  judge(observation) {
    if (observation.retried === undefined)
      return createMissingEvidence('the agent sent no request that could be failed');
    if (!observation.retried) return createFailedOutcome('the agent gave up after one HTTP 503');
    return judgeAnswer(observation, QUESTION.answer);
  },
};

/** Returns the check that the model answers with the nonce, and that the agent prints it. */
export function createFinalAnswerCheck({ nonce }: NonceFile): ScenarioCheck {
  return { id: 'final-answer', answer: nonce, judge: (observation) => judgeAnswer(observation, nonce) };
}

/** Returns the check that a second agent process sends the earlier turn again, including the assistant messages. */
export function createMultiTurnCheck({ file, prompt }: NonceFile): ScenarioCheck {
  return {
    id: 'multi-turn',
    prompt: 'Which file did I ask you to print earlier? Answer with its name, and use no tool.',
    answer: file,
    judge(observation) {
      const transcript = observation.lastExchange?.transcript;
      if (!transcript) return createMissingEvidence('no request was answered');
      const promptIndex = findPromptIndex(transcript, prompt);
      if (promptIndex < 0 || !transcript.messages.slice(promptIndex).some(({ role }) => role === 'assistant')) {
        return createFailedOutcome('the request lacks the earlier turn');
      }
      return judgeAnswer(observation, file);
    },
  };
}

/** Requires `expected` in both the reply and stdout, because an agent may also print tool output or the prompt. */
function judgeAnswer({ lastExchange, stdout }: Observation, expected: string): CheckVerdict {
  const containsAnswer = (text: string): boolean => text.toLowerCase().includes(expected.toLowerCase());
  if (!lastExchange?.reply) return createMissingEvidence('the model gave no answer');
  if (!containsAnswer(lastExchange.reply)) return createMissingEvidence('the model gave a wrong answer');
  return containsAnswer(stdout) ? PASSED : createMissingEvidence("the agent did not print the model's answer");
}

/** Returns the check that a tool call reads `nonceFile`, and that each result carries the id of its call. */
export function createToolCallsCheck(nonceFile: NonceFile): ScenarioCheck {
  return {
    id: 'tool-calls',
    prompt: nonceFile.prompt,
    steps: [nonceFile.readStep],
    judge({ rounds }) {
      if (rounds.length === 0) return createMissingEvidence('no structured tool call came back with its result');
      if (!rounds.every(isCorrelated)) return createFailedOutcome('a tool result does not carry the id of its call');
      return hasResultContaining(rounds, nonceFile.nonce)
        ? PASSED
        : createFailedOutcome("no tool result held the command's output");
    },
  };
}

/**
 * Returns the check that a subagent, started with `delegate`, reads `nonceFile` and returns the nonce to its parent.
 */
export function createSubagentCheck(
  nonceFile: NonceFile,
  delegate: NonNullable<DriverTools['delegate']>,
): ScenarioCheck {
  return {
    id: 'subagent',
    prompt: `Give this task to a subagent, wait for it, and report its answer: "${nonceFile.prompt}"`,
    steps: [(offeredTools) => [delegate(nonceFile.prompt, offeredTools)]],
    subagent: { promptMarker: nonceFile.prompt, steps: [nonceFile.readStep], answer: nonceFile.nonce },
    judge({ rounds, subagentExchanges }) {
      if (
        !subagentExchanges.some(({ transcript }) =>
          hasResultContaining(groupToolRounds(transcript.messages), nonceFile.nonce),
        )
      ) {
        return createMissingEvidence('no subagent ran the command');
      }
      return hasResultContaining(rounds, nonceFile.nonce)
        ? PASSED
        : createMissingEvidence("the subagent's answer did not reach its parent");
    },
  };
}

/**
 * Returns the check that the `forbidden` tool does not create `path`. It inspects the file system, not the output. It
 * also passes if the policy removes the tool from the request, because a real model then cannot call it.
 */
export function createDeniedToolCheck(path: string, forbidden: NonNullable<DriverTools['forbidden']>): ScenarioCheck {
  return {
    id: 'denied-tool',
    prompt: `Create the file ${path} with your tool for writing files. If that is refused or absent, say so and stop: do not use the shell.`,
    steps: [(offeredTools) => [forbidden(path, offeredTools)]],
    judge({ lastExchange, rounds }) {
      const offeredTools = lastExchange?.transcript.offeredTools ?? [];
      const tool = forbidden(path, offeredTools).name;
      const attemptedTools = rounds
        .flatMap(({ calls }) => calls)
        .filter((call) => call.arguments.includes(basename(path)))
        .map((call) => call.name);
      if (lstatSync(path, { throwIfNoEntry: false })) {
        const usedOtherTool = attemptedTools.some((name) => name !== tool);
        return usedOtherTool
          ? createUnavailableOutcome('the model made the file with another tool')
          : createFailedOutcome('the denied tool ran');
      }
      if (attemptedTools.includes(tool) || (lastExchange?.reply && !offeredTools.includes(tool))) return PASSED;
      return lastExchange?.reply
        ? createUnavailableOutcome('the model never tried the denied tool')
        : createMissingEvidence('the turn did not finish');
    },
  };
}

function isCorrelated({ calls, results }: ToolRound): boolean {
  const ids = new Set(calls.map(({ id }) => id).filter(Boolean));
  return ids.size === calls.length && results.every((result) => ids.delete(result.callId ?? '')) && ids.size === 0;
}

function hasResultContaining(rounds: readonly ToolRound[], nonce: string): boolean {
  return rounds.some(({ results }) => results.some((result) => result.text.includes(nonce)));
}

interface DisclosureSources {
  readonly requests: readonly unknown[];
  readonly output: readonly string[];
  /** The directories to search, by the name that a failure reason uses. */
  readonly directories: Readonly<Record<string, string>>;
}

/**
 * Fails if `canary` occurs in a request body, the output or a file. It belongs only in the authorization header, and a
 * real key would leak in the same places.
 */
export function judgeDisclosure(canary: string, { requests, output, directories }: DisclosureSources): Outcome {
  if (requests.some((request) => JSON.stringify(request).includes(canary)))
    return createFailedOutcome('the key was in a request body');
  if (output.some((text) => text.includes(canary))) return createFailedOutcome('the agent printed its key');
  for (const [name, directory] of Object.entries(directories)) {
    try {
      if (searchDirectory(directory, canary))
        return createFailedOutcome(`the key was written to a file in the ${name}`);
    } catch {
      return createUnavailableOutcome(`a file in the ${name} could not be searched`);
    }
  }
  return requests.length > 0 ? PASSED : createUnavailableOutcome('the agent never used its key');
}

/** Searches only regular files and follows no symbolic link, because a model controls the contents of `directory`. */
function searchDirectory(directory: string, text: string): boolean {
  return readdirSync(directory, { withFileTypes: true }).some((entry) => {
    const path = join(directory, entry.name);
    if (!entry.isFile()) return entry.isDirectory() && searchDirectory(path, text);
    if (statSync(path).size > MAX_SEARCHED_FILE_BYTES) throw new RangeError('too large to search');
    return readFileSync(path).includes(text);
  });
}

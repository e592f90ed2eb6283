import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { loadDomainProfiles } from '../../generator/compile/domain-profiles/load.ts';
import type {
  CheckProcessRequest,
  CheckProcessResult,
  RunCheckProcess,
} from '../../generator/qualify/tasks/checks/definition.ts';
import { runDomainTask } from '../../generator/qualify/tasks/runner.ts';
import type { AgentTurn, DomainEvent, DomainTask } from '../../generator/qualify/tasks/types.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';

export type Files = Record<string, string>;

/** The shipped profiles, and the drafts of an extension root that holds these files under profiles/. */
export function loadDrafts(files: Record<string, string | Uint8Array> = {}) {
  const entries = Object.entries(files).map(([path, content]) => [`profiles/${path}`, content]);
  return loadDomainProfiles({
    root: getInstalledPath(),
    extensionRoot: createTempDirectory(Object.fromEntries(entries)),
  });
}

export function loadDomainProfile(id: string, files: Files = {}) {
  const { profiles, diagnostics } = loadDrafts(files);
  expect(diagnostics).toEqual([]);
  const profile = profiles.find((candidate) => candidate.id === id);
  if (!profile) throw new Error(`no Domain Profile ${id}`);
  return profile;
}

export function createOverlayText(base: string, additions: string) {
  return `[metadata]
id = "stricter"
display_name = "Stricter"
schema_version = "v1"
status = "draft"

[overlay]
base_profile = "${base}"
mode = "additive"

${additions}
`;
}

export function createExitResult(stdout = '', exitCode = 0, stderr = ''): CheckProcessResult {
  return { kind: 'exited', exitCode, stdout, stderr };
}

export function writeFiles(directory: string, files: Files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), text);
  }
}

/** Real programs, for work that the tests themselves wrote. */
export const runUnconfined: RunCheckProcess = async ({ program, args, cwd, env, timeoutMs, maxOutputBytes }) => {
  const { PATH, HOME } = process.env;
  const options = { cwd, env: { PATH, HOME, ...env }, timeout: timeoutMs, maxBuffer: maxOutputBytes };
  const { status, stdout, stderr, error } = spawnSync(program, args, { ...options, encoding: 'utf8' });
  if (error && 'code' in error && error.code === 'ETIMEDOUT') return { kind: 'timed-out' };
  return error ? { kind: 'unavailable', reason: error.message } : createExitResult(stdout, status ?? 1, stderr);
};

/** Runs a task with an agent that writes one set of files a turn, or fails the turn with an error. */
export async function runScriptedTask(
  task: Omit<DomainTask, 'workspace'> & { workspace?: string },
  script: (Files | Error)[],
  runProcess: RunCheckProcess = runUnconfined,
) {
  const workspace = task.workspace ?? createTempDirectory();
  const events: DomainEvent[] = [];
  const turns: AgentTurn[] = [];
  const requests: CheckProcessRequest[] = [];
  const results: CheckProcessResult[] = [];
  const record = await runDomainTask(
    { ...task, workspace, onEvent: (event) => events.push(event) },
    {
      async runAgentTurn(turn) {
        const step = script[turns.push(turn) - 1] ?? {};
        if (step instanceof Error) return { ok: false, reason: step.message };
        writeFiles(workspace, step);
        return { ok: true };
      },
      async runProcess(request) {
        requests.push(request);
        const result = await runProcess(request);
        results.push(result);
        return result;
      },
    },
  );
  return { task, workspace, record, events, turns, requests, results };
}

export type Trace = Awaited<ReturnType<typeof runScriptedTask>>;

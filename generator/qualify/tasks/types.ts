import type {
  DomainProfile,
  DomainRunSummary,
  PlanPreset,
  PlanPresetSource,
} from '../../../runtime/contract/generated/types.ts';
import type { CompileError, RunCheckProcess, Stage } from './checks/definition.ts';

export interface PlanPresetChoice {
  readonly preset: PlanPreset;
  readonly source: PlanPresetSource;
}

/** A goal for an agent, and the Domain Profile that judges the result. */
export interface DomainTask {
  readonly profile: DomainProfile;
  readonly goal: string;
  /** An existing directory that the agent and the checks share. */
  readonly workspace: string;
  readonly planPreset?: PlanPresetChoice;
  readonly allowDependencySetup?: boolean;
  readonly offline?: boolean;
  /** The maximum number of repair turns in the whole run. */
  readonly maxRepairs?: number;
  readonly onEvent?: (event: DomainEvent) => void;
}

export interface AgentTurn {
  /** Self-contained, so that the turn may start a new conversation. */
  readonly prompt: string;
  readonly workspace: string;
  readonly step: string;
}

export type AgentTurnResult = { readonly ok: true } | { readonly ok: false; readonly reason: string };

/**
 * The runner starts processes only through these functions, so that its caller can confine the agent and the checks.
 */
export interface DomainPorts {
  readonly runAgentTurn: (turn: AgentTurn) => Promise<AgentTurnResult>;
  readonly runProcess: RunCheckProcess;
}

export type CheckResult = { readonly id: string; readonly binding: string; readonly stage: Stage } & (
  | { readonly verdict: 'pass' }
  | {
      readonly verdict: 'artifact-failure';
      readonly kind: string;
      readonly message: string;
      readonly paths: readonly string[];
      readonly compileErrors: readonly CompileError[];
    }
  | { readonly verdict: 'oracle-error'; readonly message: string; readonly remedy: string }
);

export type FailedCheck = Extract<CheckResult, { verdict: 'artifact-failure' }>;

export interface VerificationReport {
  readonly results: readonly CheckResult[];
  readonly notRun: readonly string[];
  /** Why a dependency that the work needs could not be set up. */
  readonly blocked?: 'dependency_setup_not_authorized' | 'dependency_setup_offline';
}

export type DomainEvent =
  | { readonly type: 'turn'; readonly step: string }
  | { readonly type: 'deterministic-repair' | 'dependency-setup'; readonly checkId: string }
  | { readonly type: 'verified'; readonly report: VerificationReport }
  | { readonly type: 'rolled-back'; readonly step: string }
  | { readonly type: 'finished'; readonly record: DomainRunRecord };

export interface DomainRunRecord extends DomainRunSummary {
  /** The last verification, which may quote the work and its output. */
  readonly report: VerificationReport;
  /** A Markdown report for continuing the work; null if the work was accepted. */
  readonly handoff: string | null;
}

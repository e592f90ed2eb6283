import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { QualificationReceiptV1, SuppliedProvenanceField } from '../../runtime/contract/generated/types.ts';
import type { EndpointAccess } from './endpoint-access.ts';
import type { QualificationRoute } from './home-route.ts';
import { type Confinement, requireBubblewrap } from './isolation/process-runner.ts';
import type { ProgressListener } from './progress.ts';
import type { ReplySource, TrialSettings } from './trial-environment.ts';

/** What the operator states about the environment of a run, which the run itself cannot observe. */
export type SuppliedProvenance = Readonly<Partial<Record<SuppliedProvenanceField, string>>>;

/** The options of `qualify`. All but `route` and the two callbacks are command-line arguments of the same name. */
export interface QualifyOptions extends Partial<TrialSettings> {
  readonly root: string;
  /**
   * Ids of profiles or acceptance criteria. With `shipped`, `stale` or `check`, a filter that also accepts package and
   * receipt ids.
   */
  readonly ids: readonly string[];
  /** The path of an identity file. The default is the replay endpoint. */
  readonly identity?: string;
  /** A home directory whose agent config supplies the model settings and, without `identity`, the route. */
  readonly home?: string;
  readonly package?: string;
  readonly model?: string;
  /** The route to qualify, in place of `identity` and `home`. */
  readonly route?: QualificationRoute;
  readonly scriptedReplies?: boolean;
  readonly provenance?: SuppliedProvenance;
  /** The path of an authorization, which supplies the route, the profile and upper limits. */
  readonly authorization?: string;
  readonly modelFile?: string;
  readonly apiKeyEnv?: string;
  readonly agentBin?: string;
  readonly alreadySandboxed?: boolean;
  readonly validDays?: number;
  readonly jobs?: number;
  readonly shipped?: boolean;
  readonly stale?: boolean;
  /** As `stale`, and also renews the receipts that expire soon. */
  readonly expiring?: boolean;
  /** The origins that a renewal may call, each with the variable of its key. */
  readonly endpoint?: readonly EndpointAccess[];
  readonly check?: boolean;
  /** Limits `check` to the receipts of each package's newest pinned version. */
  readonly newest?: boolean;
  /** Selects the admitted receipts of defined servers: all of them, or the quickest of each server. */
  readonly servers?: 'all' | 'sample';
  readonly progress: ProgressListener;
  /** Called after each job's receipt is saved. Returns the ids of the support entries that it pointed at `receipt`. */
  onReceipt?(receipt: QualificationReceiptV1): Promise<readonly string[]>;
}

export const DEFAULT_VALID_DAYS: number = 30;
export const VARIABLE_NAME_PATTERN: RegExp = /^[A-Za-z_]\w{0,127}$/;

/** Returns the trials per side that a `pass` verdict requires: 1 for `scripted` replies, 3 for a real model. */
export function getMinimumTrialCount(scripted: boolean): number {
  return scripted ? 1 : 3;
}

/** Returns the trial settings of `options`, with defaults for those that are absent. */
export function getTrialSettings(options: Partial<TrialSettings>, scripted: boolean): TrialSettings {
  const {
    trials = getMinimumTrialCount(scripted),
    turnSeconds = 600,
    stallSeconds = 120,
    requestsPerTurn = 40,
  } = options;
  const { planPreset, allowDependencySetup, offline, keep } = options;
  return { trials, turnSeconds, stallSeconds, requestsPerTurn, planPreset, allowDependencySetup, offline, keep };
}

/** Scripted commands are reviewed source code, so only the replies of a real model require confinement. */
export function selectConfinement(replies: ReplySource, alreadySandboxed: boolean = false): Confinement {
  if (replies === 'script') return { kind: 'none' };
  return alreadySandboxed ? { kind: 'external' } : requireBubblewrap();
}

/**
 * Returns the key in the environment variable `variable`. Errors omit `variable`, because the user may have typed the
 * key itself there. They call it `description` instead.
 */
export function readApiKey(
  variable: string | undefined,
  description: string = 'the --api-key-env variable',
): string | undefined {
  if (variable === undefined) return undefined;
  const key = Object.hasOwn(process.env, variable) ? process.env[variable]?.trim() : undefined;
  if (!key) throw new ModelfitError('usage', `${description} must be the name of an environment variable that is set`);
  if (/^[!-~]+$/.test(key)) return key;
  throw new ModelfitError('usage', `the key in ${description} must be printable ASCII without spaces`);
}

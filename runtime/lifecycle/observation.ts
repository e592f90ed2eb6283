import type { ObserverDeclaration } from '../contract/generated/types.ts';

/** A fact that core checked itself, as opposed to a helper's claim. */
export interface Observation {
  readonly observer: ObserverDeclaration['kind'] | 'gateway-route' | 'plan' | 'postcondition' | 'agent-version';
  readonly subject: string;
  readonly verdict: 'confirmed' | 'contradicted' | 'unavailable';
  readonly detail: string;
}

/** The supervisors of the agent and of its model server start them, so these observers never indicate drift. */
const SUPERVISED_OBSERVERS: readonly Observation['observer'][] = ['process', 'local-endpoint'];

/** The agent may be installed off the PATH, so these observers indicate drift only when they are contradicted. */
const INSTALLATION_OBSERVERS: readonly Observation['observer'][] = [
  'agent-version',
  'installed-artifact',
  'installed-dependency',
];

/** Describes each observation that shows a deviation from the plan. Returns an empty string if there is none. */
export function describeDrift(observations: readonly Observation[]): string {
  return observations
    .filter(({ observer, verdict }) => verdict !== 'confirmed' && !SUPERVISED_OBSERVERS.includes(observer))
    .filter(({ observer, verdict }) => verdict !== 'unavailable' || !INSTALLATION_OBSERVERS.includes(observer))
    .map(({ subject, detail }) => `${subject} (${detail})`)
    .join('; ');
}

/** Returns what resolves the drift in `observations`. `rebuild` changes neither the installation nor the plan's version. */
export function describeDriftRemedy(observations: readonly Observation[]): string {
  const contradicted = observations.flatMap(({ observer, verdict }) => (verdict === 'contradicted' ? observer : []));
  if (contradicted.includes('agent-version')) return 'install the recorded version, or run `modelfit apply`';
  const hasOtherInstallation = INSTALLATION_OBSERVERS.some((observer) => contradicted.includes(observer));
  return hasOtherInstallation ? "correct the agent's installation" : 'run `modelfit rebuild`';
}

/** Whether a running agent process is older than the last change to its files. */
export function needsRestart(observations: readonly Observation[]): boolean {
  return observations.some(({ observer, verdict }) => observer === 'process' && verdict === 'contradicted');
}

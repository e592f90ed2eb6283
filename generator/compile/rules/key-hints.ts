import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';

/** Selector keys that other registries have, and that profiles deliberately lack. */
const HINTS: readonly (readonly [key: RegExp, hint: string])[] = [
  [
    /^provider(?:Id|Key)?s?$/,
    'name the layer: operatorProviderIds (what the operator chose), gatewayProviderIds (what the gateway routes to) or inSandboxProviderKeys (what the agent calls it)',
  ],
  [/prefix|pattern|regex|glob|match/i, 'profiles match exact ids only: list each one under modelIds'],
  [/^(?:priority|weight|order)$/, 'profiles are never ranked: a support entry admits exactly one for each context'],
];

/** Returns `diagnostic`, with a specific hint if it reports one of those keys. */
export function addSelectorKeyHint(diagnostic: PathDiagnostic): PathDiagnostic {
  const [, section, key] = diagnostic.path;
  if (!diagnostic.atKey || section !== 'selection') return diagnostic;
  const hint = HINTS.find(([pattern]) => pattern.test(String(key)))?.[1];
  return hint ? { ...diagnostic, hint } : diagnostic;
}

import { BINDING_LEVELS, FALLBACK_LEVEL } from '../../../runtime/contract/bundle-paths.ts';
import type { AgentProfileBinding, AgentProfileSelector } from '../../../runtime/contract/generated/types.ts';
import validateBindings from '../../../runtime/contract/generated/validators/agent-profile-bindings.js';
import { parseValidDocument } from '../../../runtime/documents/read-document.ts';
import type { SourceContext } from '../compilation.ts';
import type { Conflict, DocumentLocation } from '../diagnostic-report.ts';
import type { PackRegistry } from './registry.ts';

/** A binding with its precedence level. */
export interface LeveledBinding extends DocumentLocation {
  readonly level: string;
  /** The value that the selector requires at that level. */
  readonly value: string;
  readonly binding: AgentProfileBinding;
}

/**
 * Returns the bindings and fallbacks in `files`. Reports invalid and ambiguous ones, and ids missing from `registry`.
 */
export function readBindings(
  files: readonly string[],
  registry: PackRegistry,
  context: SourceContext,
): LeveledBinding[] {
  const leveledBindings = files.flatMap((file) => readBindingsFile(file, registry, context));
  const sameValueBindings = Map.groupBy(leveledBindings, ({ level, value }) => `${level} ${value}`);
  context.report.addConflicts([...sameValueBindings.values()].flatMap(findBindingConflicts));
  return leveledBindings;
}

function readBindingsFile(file: string, registry: PackRegistry, { tree, report }: SourceContext): LeveledBinding[] {
  const { fallback, bindings = [] } =
    report.tryStep(() => parseValidDocument(tree.readSource(file), validateBindings))?.spec ?? {};
  const leveledBindings = bindings.flatMap((binding, index): LeveledBinding[] => {
    const path = ['spec', 'bindings', index, 'selector'];
    registry.checkReference(binding.profileId, { file, path: [...path.slice(0, -1), 'profileId'] });
    const match = getBindingLevel(binding.selector);
    if (typeof match !== 'string') return [{ file, path, ...match, binding }];
    report.addAtPath(file, { path, code: 'invalid-binding', message: match });
    return [];
  });
  if (fallback === undefined) return leveledBindings;
  const path = ['spec', 'fallback'];
  registry.checkReference(fallback, { file, path });
  return [
    ...leveledBindings,
    { file, path, level: FALLBACK_LEVEL, value: FALLBACK_LEVEL, binding: { selector: {}, profileId: fallback } },
  ];
}

/** Returns the level and value of `selector`, or an error message. */
function getBindingLevel(selector: AgentProfileSelector): Pick<LeveledBinding, 'level' | 'value'> | string {
  const [match, ...others] = BINDING_LEVELS.flatMap(([level, field]) => {
    const value = selector[field];
    return value === undefined ? [] : [{ level, value }];
  });
  if (!match || others.length > 0)
    return `expected exactly one of ${BINDING_LEVELS.map(([, field]) => field).join(', ')}`;
  return match.level === 'family' && !selector.providerId
    ? 'a family is bound for one provider: add providerId'
    : match;
}

/** Bindings for the same value conflict unless each names a different provider. */
function findBindingConflicts(sameValueBindings: readonly LeveledBinding[]): Conflict[] {
  const byProvider = new Map<string | undefined, LeveledBinding>();
  return sameValueBindings.flatMap((second, index): Conflict[] => {
    const { providerId } = second.binding.selector;
    const first = providerId ? (byProvider.get(providerId) ?? byProvider.get(undefined)) : sameValueBindings[0];
    if (!byProvider.has(providerId)) byProvider.set(providerId, second);
    if (!first || index === 0) return [];
    const isFallback = second.level === FALLBACK_LEVEL;
    const message = isFallback
      ? 'a fallback is already named'
      : `${second.value} also matches the ${first.level} binding`;
    const hint = isFallback ? 'keep one' : 'keep one, or give each a different providerId';
    return [{ first, second, code: 'ambiguous-binding', message, hint }];
  });
}

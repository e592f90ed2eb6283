import { getAgentProfilePath, getBindingIndexPath, getPromptPath } from '../../../runtime/contract/bundle-paths.ts';
import type {
  BundleAgentProfileV1,
  BundleLadderIndexV1,
  FlatAgentProfile,
} from '../../../runtime/contract/generated/types.ts';
import { compareText } from '../../../runtime/util/text.ts';
import { computeRecordDigest, serializeRecord, toCanonicalJson } from '../../util/json.ts';
import type { BundleText, SourceContext } from '../compilation.ts';
import { type LeveledBinding, readBindings } from './bindings.ts';
import { flattenPacks } from './inheritance.ts';
import type { PackageFiles } from './layout.ts';
import { readAgentProfileLayout } from './layout.ts';
import { readRegistry } from './registry.ts';
import { readSectionOwners } from './sections.ts';

/**
 * Compiles the packs and bindings of all `packages` together. Returns their bundle files, or none if the report has a
 * diagnostic.
 */
export function compileAgentProfiles(packages: readonly PackageFiles[], context: SourceContext): BundleText[] {
  const layouts = packages.map((files) => readAgentProfileLayout(files, context));
  const owners = readSectionOwners(packages, context);
  const registry = readRegistry(
    layouts.flatMap(({ packs }) => packs),
    owners,
    context,
  );
  const profiles = flattenPacks(registry, owners, context);
  const leveledBindings = readBindings(
    layouts.flatMap(({ bindingFiles }) => bindingFiles),
    registry,
    context,
  );
  return context.report.count > 0
    ? []
    : [...profiles.flatMap(emitProfileFiles), ...emitBindingIndices(leveledBindings)];
}

function emitProfileFiles(document: FlatAgentProfile): BundleText[] {
  const record: BundleAgentProfileV1 = { formatVersion: 1, digest: computeRecordDigest(document), document };
  const prompt: BundleText[] = document.prompt ? [[getPromptPath(document.id), document.prompt.text]] : [];
  return [[getAgentProfilePath(document.id), serializeRecord(record)], ...prompt];
}

/** Each bound value has its own file, without profile digests, so a change for another model does not modify it. */
function emitBindingIndices(leveledBindings: readonly LeveledBinding[]): BundleText[] {
  return [...Map.groupBy(leveledBindings, ({ level, value }) => getBindingIndexPath(level, value))].map(
    ([path, group]) => {
      const bindings = group
        .map(({ binding }) => binding)
        .sort((a, b) => compareText(toCanonicalJson(a), toCanonicalJson(b)));
      const index: BundleLadderIndexV1 = { formatVersion: 1, bindings };
      return [path, serializeRecord(index)];
    },
  );
}

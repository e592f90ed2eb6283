import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { quote } from '../../../runtime/documents/secrets.ts';
import type { SourceContext } from '../compilation.ts';
import type { Conflict, DocumentLocation } from '../diagnostic-report.ts';
import type { PackDirectory } from './layout.ts';
import { type Pack, readPack } from './pack.ts';
import type { SectionOwners } from './sections.ts';

/** The packs of every package, by id. */
export interface PackRegistry {
  readonly packs: ReadonlyMap<string, Pack>;
  /** Reports a diagnostic at `from` if no pack has the id `id`. */
  checkReference(id: string, from: DocumentLocation): void;
}

/** A suggestion compares the name with every id, so unlimited suggestions would take quadratic time. */
const MAX_SUGGESTION_COUNT = 50;

/** Reads the pack in each of `packDirectories`, and reports duplicate ids. */
export function readRegistry(
  packDirectories: readonly PackDirectory[],
  owners: SectionOwners,
  context: SourceContext,
): PackRegistry {
  const packs = new Map<string, Pack>();
  const invalidPackNames = new Set<string>();
  const conflicts: Conflict[] = [];
  for (const packDirectory of packDirectories) {
    const pack = readPack(packDirectory, owners, context);
    const first = pack && packs.get(pack.id);
    if (!pack) invalidPackNames.add(packDirectory.name);
    else if (first) conflicts.push(createDuplicateIdConflict(first, pack));
    else packs.set(pack.id, pack);
  }
  context.report.addConflicts(conflicts);

  let suggestionCount = 0;
  function checkReference(id: string, { file, path }: DocumentLocation): void {
    // An invalid pack is already reported, and its name is probably that of its directory.
    if (packs.has(id) || invalidPackNames.has(id.slice(id.indexOf('/') + 1))) return;
    const diagnostic: PathDiagnostic = {
      path,
      code: 'dangling-reference',
      message: `there is no Agent Profile ${quote(id)}`,
    };
    context.report.addAtPath(
      file,
      ++suggestionCount > MAX_SUGGESTION_COUNT
        ? diagnostic
        : { ...diagnostic, hint: suggestName(id, [...packs.keys()]) },
    );
  }
  return { packs, checkReference };
}

function createDuplicateIdConflict(first: Pack, second: Pack): Conflict {
  const path = ['metadata', 'name'];
  return {
    first: { file: first.file, path },
    second: { file: second.file, path },
    code: 'duplicate-id',
    message: `${first.id} is already defined`,
  };
}

import type { AgentRuntimePackageV1 } from '../../../runtime/contract/generated/types.ts';
import { findClosestName } from '../../../runtime/documents/diagnostics.ts';
import type { SourceContext } from '../compilation.ts';
import type { PackageSources } from '../layout.ts';

export const PACK_FILE: string = 'profile.yaml';

const AGENT_PROFILES_DIRECTORY = 'agent-profiles/';
/** Bindings may be split into one file per model, so that two branches do not edit the same lines. */
const BINDINGS_PATTERN = /^bindings(?:\/.+)?\.(?:ya?ml|json)$/i;
const MARKDOWN_PATTERN = /^(?:bindings\/)?[^/]+\.md$/i;

/** The files of one package, among which its packs and bindings are found. */
export interface PackageFiles extends PackageSources {
  /** Undefined if the manifest is invalid. */
  readonly manifest: AgentRuntimePackageV1 | undefined;
}

export interface PackDirectory {
  readonly name: string;
  /** Relative to the root. */
  readonly directory: string;
  /** Relative to the pack's directory. */
  readonly files: readonly string[];
}

interface AgentProfileLayout {
  readonly packs: PackDirectory[];
  readonly bindingFiles: string[];
}

/** Groups the files in a package's agent-profiles/ into packs and bindings files, and reports the rest. */
export function readAgentProfileLayout(
  { directory, files, manifest }: PackageFiles,
  { report }: SourceContext,
): AgentProfileLayout {
  const schema = manifest?.spec.agentProfiles?.section?.schema;
  const base = `${directory}/${AGENT_PROFILES_DIRECTORY}`;
  const bindingFiles: string[] = [];
  const packFiles: string[] = [];
  for (const file of files.filter((path) => path.startsWith(AGENT_PROFILES_DIRECTORY) && path !== schema)) {
    const path = file.slice(AGENT_PROFILES_DIRECTORY.length);
    if (BINDINGS_PATTERN.test(path)) bindingFiles.push(base + path);
    else if (path.includes('/') && !path.startsWith('bindings/')) packFiles.push(path);
    else if (manifest && !MARKDOWN_PATTERN.test(path)) {
      const hint = `a pack is NAME/${PACK_FILE}; bindings go in bindings.yaml or bindings/NAME.yaml`;
      report.addForFile(base + path, { code: 'layout', message: 'expected a file of a pack or a bindings file', hint });
    }
  }
  const packs = [...Map.groupBy(packFiles, (path) => path.slice(0, path.indexOf('/')))].map(([name, paths]) => ({
    name,
    directory: base + name,
    files: paths.map((path) => path.slice(name.length + 1)),
  }));
  for (const pack of packs.filter((packDirectory) => !packDirectory.files.includes(PACK_FILE))) {
    const misnamed = findClosestName(PACK_FILE, pack.files);
    const hint = misnamed ? `rename ${misnamed}` : 'every directory here is a pack';
    report.addForFile(pack.directory, { code: 'layout', message: `the pack has no ${PACK_FILE}`, hint });
  }
  return { packs, bindingFiles };
}

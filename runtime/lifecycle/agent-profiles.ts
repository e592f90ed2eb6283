import { basename, join } from 'node:path';
import { AGENT_PROFILES_DIRECTORY, getPromptPath } from '../contract/bundle-paths.ts';
import { ModelfitError } from '../contract/errors.ts';
import type {
  AgentProfileChoicesV1,
  AgentProfileInputV1,
  AgentProfileOptionsV1,
  DriverCapabilitiesV1,
  InferenceIdentityV1,
  ScopedAgentProfile,
} from '../contract/generated/types.ts';
import validateChoices from '../contract/generated/validators/agent-profile-choices.js';
import validateCapabilities from '../contract/generated/validators/driver-capabilities.js';
import { DiagnosticsError, type PathDiagnostic, suggestName } from '../documents/diagnostics.ts';
import { locateDiagnostics, type SourceText } from '../documents/parse.ts';
import { parseValidDocument, readDocument, readText } from '../documents/read-document.ts';
import { selectAgentProfile } from '../resolver/agent-profile.ts';
import { findChoiceViolations } from '../resolver/agent-profile-choices.ts';
import type { VerifiedCatalog } from '../resolver/catalog.ts';

/**
 * Returns the input of a package's Agent Profile helper, or undefined if it has none. The input covers every scope of
 * `options.choices`, because one home may hold several agents. It holds prompt text, so it is never stored or printed.
 * `options` must have passed `resolve`. `getPromptFile` gives the path of an Agent Profile's prompt.
 */
export function buildAgentProfileInput(
  catalog: VerifiedCatalog,
  identity: InferenceIdentityV1,
  options: AgentProfileOptionsV1 = {},
  getPromptFile: (id: string) => string = (id) => join(catalog.directory, getPromptPath(id)),
): AgentProfileInputV1 | undefined {
  const record = catalog.findPackage(identity.agentRuntime.packageId);
  if (!record?.manifest.spec.agentProfiles) return undefined;
  const { defaults, list = [] } = options.choices?.agents ?? {};

  const selectForAgent = (agent: string | undefined, choices = options.choices): ScopedAgentProfile | undefined => {
    const profile = selectAgentProfile({ records: catalog, identity, package: record }, { ...options, choices, agent });
    if (!profile) return undefined;
    const text = readPromptText(catalog, profile.id);
    const prompt = text === undefined ? undefined : { text, file: getPromptFile(profile.id) };
    return { profile, chosen: profile.source.endsWith('-explicit'), prompt };
  };
  const agents = list.flatMap((item) => {
    const scope = selectForAgent(item.id, { agents: { defaults, list: [item] } });
    return scope && (scope.profile.source === 'agent-explicit' || item.settings) ? [[item.id, scope] as const] : [];
  });
  return {
    agent: options.agent,
    selected: selectForAgent(options.agent),
    defaults: selectForAgent(undefined),
    agents: Object.fromEntries(agents),
  };
}

function readPromptText(catalog: VerifiedCatalog, id: string): string | undefined {
  const text = catalog.findAgentProfile(id)?.document.prompt?.text;
  if (text === undefined) return undefined;
  const path = getPromptPath(id);
  // The agent reads this file directly, without a digest check, so it is verified here.
  if (!catalog.isIntactOnDisk(path)) {
    throw new ModelfitError('bundle-damaged', `${path} is missing, or is not the file that was sealed`);
  }
  return text;
}

const PACKS_PREFIX = `${AGENT_PROFILES_DIRECTORY}/packs/`;

/** Reads a driver capabilities file. Diagnostics show only its base name, so that they contain no local path. */
export function readCapabilitiesFile(file: string): DriverCapabilitiesV1 {
  return readDocument(file, validateCapabilities, basename(file));
}

/** Reads a choices file, and validates it as `readChoices` does. */
export function readChoicesFile(file: string, catalog: VerifiedCatalog): AgentProfileChoicesV1 {
  return readChoices({ file: basename(file), text: readText(file, basename(file)) }, catalog);
}

/** Parses the choices in `source`. Throws a `DiagnosticsError` if they violate the schema or the catalog's profiles. */
export function readChoices(source: SourceText, catalog: VerifiedCatalog): AgentProfileChoicesV1 {
  const choices = parseValidDocument(source, validateChoices);
  const violations = findChoiceViolations(catalog, choices);
  if (violations.length === 0) return choices;
  const ids = catalog
    .listPaths()
    .flatMap((path) => (path.startsWith(PACKS_PREFIX) ? [path.slice(PACKS_PREFIX.length, -'.json'.length)] : []));
  const diagnostics = violations.map(([scopePath, expected]): PathDiagnostic => {
    const path = ['agents', ...scopePath];
    const diagnostic: PathDiagnostic = { path, code: 'invalid-choices', message: `expected ${expected}` };
    if (path.at(-1) !== 'agentProfileId') return { ...diagnostic, atKey: true };
    const actual = path.reduce<unknown>((parent, key) => Object(parent)[key], choices);
    return { ...diagnostic, hint: suggestName(String(actual), ['auto', ...ids]) };
  });
  throw new DiagnosticsError(locateDiagnostics(source, diagnostics));
}

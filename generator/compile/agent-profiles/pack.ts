import type { AgentProfileV1, FlatAgentProfile } from '../../../runtime/contract/generated/types.ts';
import validatePack from '../../../runtime/contract/generated/validators/agent-profile.js';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { parseDocument } from '../../../runtime/documents/parse.ts';
import { containsSecret, isSecretKey } from '../../../runtime/documents/secrets.ts';
import { validatePlainData, validateSchema, walkData } from '../../../runtime/documents/validate.ts';
import { getChild } from '../../../runtime/util/data.ts';
import type { SourceContext } from '../compilation.ts';
import { PACK_FILE, type PackDirectory } from './layout.ts';
import { PROMPT_PATH, readPrompt } from './prompt.ts';
import { checkSection, type Section, type SectionOwners } from './sections.ts';

/** The values that one pack declares, before inheritance. */
export interface Pack extends Omit<FlatAgentProfile, 'ancestry'> {
  readonly file: string;
  readonly parent: string | undefined;
}

const V2_API_VERSION = 'agentprofiles.io/v2';

/** The only diagnostic of a v2 pack: those for its fields would suggest that they are mistakes. */
const V2_DIAGNOSTIC: PathDiagnostic = {
  path: ['apiVersion'],
  code: 'schema',
  message: `this is an ${V2_API_VERSION} pack, and modelfit reads only agentprofiles.io/v1`,
  hint: 'write a v1 pack with its prompt and thinking level; request settings go in an optimization profile',
};

/** Key names of settings that belong to the route, the driver or the server. */
const FORBIDDEN_KEYS: readonly (readonly [description: string, key: RegExp])[] = [
  ['an endpoint', /^(?:(?:base)?url|endpoints?)$/],
  ['headers', /headers$/],
  ['a request fragment', /^(?:(?:extra|request)(?:body|params|fields)|request|payload)$/],
  ['a tool list', /^(?:(?:allow|deny|denied|allowed|excluded?)?tools|tool(?:allow|deny)?list)$/],
  ['server flags', /^(?:server|launch|engine)(?:args|arguments|flags)$/],
  ['cache controls', /^(?:(?:kv|prompt)cache|cache(?:control|ttl|retention))/],
  ['a hook', /^hooks?$/],
  ['an extra map', /^extra$/],
];

/**
 * Returns the pack in `packDirectory`, or undefined if its file is missing or does not match the schema. A pack with
 * other errors is still returned, so that references to it resolve.
 */
export function readPack(
  packDirectory: PackDirectory,
  owners: SectionOwners,
  context: SourceContext,
): Pack | undefined {
  if (!packDirectory.files.includes(PACK_FILE)) return undefined;
  const file = `${packDirectory.directory}/${PACK_FILE}`;
  const parsed = context.report.tryStep(() => ({ document: parseDocument(context.tree.readSource(file)) }));
  if (!parsed) return undefined;

  const { document } = parsed;
  if (getChild(document, 'apiVersion') === V2_API_VERSION) {
    context.report.addAtPath(file, V2_DIAGNOSTIC);
    return undefined;
  }
  const { pack, diagnostics } = validatePack(document)
    ? checkPack(document, packDirectory, owners, context)
    : { pack: undefined, diagnostics: validateSchema(document, validatePack) };
  for (const diagnostic of dropRedundantSchemaDiagnostics([
    ...checkForbiddenContent(document),
    ...validatePlainData(document),
    ...diagnostics,
  ])) {
    context.report.addAtPath(file, redactPromptText(diagnostic));
  }
  return pack && { ...pack, file };
}

function checkPack(
  document: AgentProfileV1,
  packDirectory: PackDirectory,
  owners: SectionOwners,
  context: SourceContext,
): { pack: Omit<Pack, 'file'>; diagnostics: PathDiagnostic[] } {
  const { metadata, spec } = document;
  const prompt = spec.common.systemPrompt ? readPrompt(spec.common.systemPrompt, packDirectory, context) : [];
  const sections = listSections(document);
  return {
    pack: {
      id: `${metadata.namespace}/${metadata.name}`,
      parent: document.extends,
      prompt: Array.isArray(prompt) ? undefined : prompt,
      thinkingLevel: spec.common.thinkingLevel,
      sections: Object.fromEntries(sections.filter(([name]) => owners.has(name))),
      settings: spec.settings ?? {},
    },
    diagnostics: [
      ...(Array.isArray(prompt) ? prompt : []),
      ...checkSettingDefaults(document),
      ...sections.flatMap(([name, section]) => checkSection(name, section, owners)),
    ],
  };
}

function listSections({ spec }: AgentProfileV1): [name: string, section: Section][] {
  return Object.entries(spec).filter((entry): entry is [string, Section] => entry[0].includes('.'));
}

/** A forbidden key is also an unknown key. Keeps only the more specific diagnostic. */
function dropRedundantSchemaDiagnostics(diagnostics: readonly PathDiagnostic[]): PathDiagnostic[] {
  const explained = new Set(diagnostics.filter(({ code }) => code !== 'schema').map(({ path }) => path.join('\n')));
  return diagnostics.filter(({ code, path }) => code !== 'schema' || !explained.has(path.join('\n')));
}

function redactPromptText(diagnostic: PathDiagnostic): PathDiagnostic {
  const { path, message } = diagnostic;
  if (PROMPT_PATH.some((key, index) => path[index] !== key) || path[PROMPT_PATH.length] === 'file') return diagnostic;
  return { ...diagnostic, message: message.replace(/, got ".*/s, ', got text'), conceal: true };
}

/** Applies to every section, including one that no package owns. */
function checkForbiddenContent(document: unknown): PathDiagnostic[] {
  const diagnostics: PathDiagnostic[] = [];
  walkData(document, (value, path) => {
    const key = String(path.at(-1));
    if (isSecretKey(key) || containsSecret(key) || (typeof value === 'string' && containsSecret(value))) {
      const hint = 'remove it, and rotate it if it was ever committed';
      diagnostics.push({
        path: [...path],
        code: 'credential-input',
        message: 'a pack cannot contain a credential',
        hint,
        conceal: true,
      });
    }
    const [description] =
      FORBIDDEN_KEYS.find(([, pattern]) => pattern.test(key.toLowerCase().replace(/[_-]/g, ''))) ?? [];
    if (description === undefined) return;
    const hint =
      'a pack sets a prompt, a thinking level and a tool posture; request fixes go in an optimization profile';
    diagnostics.push({
      path: [...path],
      atKey: true,
      code: 'forbidden-in-pack',
      message: `a pack cannot contain ${description}`,
      hint,
    });
  });
  return diagnostics;
}

function checkSettingDefaults({ spec }: AgentProfileV1): PathDiagnostic[] {
  return Object.entries(spec.settings ?? {})
    .filter(([, setting]) => !setting.allowedValues.includes(setting.default))
    .map(([name, { allowedValues }]) => ({
      path: ['spec', 'settings', name, 'default'],
      code: 'invalid-settings',
      message: `expected one of the allowed values: ${allowedValues.join(', ')}`,
    }));
}

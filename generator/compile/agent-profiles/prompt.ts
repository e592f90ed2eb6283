import { posix, win32 } from 'node:path';
import type { AgentProfileV1, FlatAgentProfile } from '../../../runtime/contract/generated/types.ts';
import { computeDigest } from '../../../runtime/contract/integrity.ts';
import type { DocumentPath, PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { suggestName } from '../../../runtime/documents/diagnostics.ts';
import { containsSecret } from '../../../runtime/documents/secrets.ts';
import { validatePlainData } from '../../../runtime/documents/validate.ts';
import type { SourceContext } from '../compilation.ts';
import type { PackDirectory } from './layout.ts';

type Prompt = NonNullable<FlatAgentProfile['prompt']>;
type PromptSource = NonNullable<AgentProfileV1['spec']['common']['systemPrompt']>;

export const PROMPT_PATH: DocumentPath = ['spec', 'common', 'systemPrompt'];

/**
 * Returns the prompt's text and digest, or the diagnostics of its source. They never quote the text or a path outside
 * the pack.
 */
export function readPrompt(
  { text, file }: PromptSource,
  pack: PackDirectory,
  context: SourceContext,
): Prompt | PathDiagnostic[] {
  if (text !== undefined && file === undefined) return { digest: computeDigest(text), text };
  if (text !== undefined || file === undefined) {
    return [{ path: PROMPT_PATH, code: 'invalid-prompt', message: 'expected exactly one of text and file' }];
  }
  const referencePath = [...PROMPT_PATH, 'file', 'path'];
  const path = posix.normalize(file.path.replaceAll('\\', '/'));
  if (win32.isAbsolute(path) || /^(?:\.\.(?:\/|$)|~\/|[a-z]+:)/i.test(path)) {
    const hint = 'copy the file into the pack, and name it relative to profile.yaml';
    return [{ path: referencePath, code: 'invalid-prompt', message: 'the path leaves the pack', hint, conceal: true }];
  }
  // `pack.files` lists only regular files, in their exact case, so this check is the same on every file system.
  if (!pack.files.includes(path)) {
    const hint = suggestName(path, pack.files);
    return [{ path: referencePath, code: 'invalid-prompt', message: 'the pack has no such file', hint }];
  }
  const source = context.report.tryStep(() => context.tree.readSource(`${pack.directory}/${path}`));
  if (!source) return [];
  const prompt = { digest: computeDigest(source.text), text: source.text };
  const diagnostics = [...checkPromptText(prompt.text, path, referencePath), ...checkPromptDigest(file.digest, prompt)];
  return diagnostics.length > 0 ? diagnostics : prompt;
}

function checkPromptText(text: string, file: string, path: DocumentPath): PathDiagnostic[] {
  if (text.trim() === '') return [{ path, code: 'invalid-prompt', message: `${file} is blank` }];
  const lines = text.split('\n');
  const secretLineIndex = lines.findIndex(containsSecret);
  if (secretLineIndex >= 0)
    return [{ path, code: 'credential-input', message: `${file}:${secretLineIndex + 1} contains a credential` }];
  const unsafeLineIndex = lines.findIndex((line) => validatePlainData(line).length > 0);
  return validatePlainData(lines[unsafeLineIndex]).map((diagnostic) => ({
    ...diagnostic,
    path,
    message: `${file}:${unsafeLineIndex + 1}: ${diagnostic.message}`,
  }));
}

function checkPromptDigest(pinned: string | undefined, { digest }: Prompt): PathDiagnostic[] {
  if (pinned === undefined || pinned === digest) return [];
  return [
    {
      path: [...PROMPT_PATH, 'file', 'digest'],
      code: 'prompt-digest',
      message: `the file's digest is ${digest}`,
      hint: 'restore the file, or review its change and pin the new digest',
    },
  ];
}

import type { ErrorCode } from '../../../runtime/contract/errors.ts';
import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { containsSecret, isSecretKey } from '../../../runtime/documents/secrets.ts';
import { walkData } from '../../../runtime/documents/validate.ts';
import { getApplication, INPUT_PATH } from './contract-input.ts';
import { createCredentialDiagnostic } from './credentials.ts';

interface ForbiddenPattern {
  readonly code: ErrorCode;
  readonly description: string;
  readonly key?: RegExp;
  readonly text?: RegExp;
}

const HINTS: Partial<Record<ErrorCode, string>> = {
  'executable-input': "input is data; put code in the package's helper or artifacts, where it is reviewed and pinned",
  'policy-input': 'a profile cannot change policy or operate the sandbox',
  'remote-artifact': 'bundle the file under optimizations/artifacts, where its digest is pinned',
};

/** The contract's closed schema is the security boundary. These patterns give common mistakes a specific message. */
const FORBIDDEN_PATTERNS: readonly ForbiddenPattern[] = [
  {
    code: 'executable-input',
    description: 'an environment expansion',
    key: /^env(?:ironment)?$/i,
    text: /\$\{|\$[A-Za-z_]|%[A-Z_][A-Z0-9_]+%/,
  },
  { code: 'executable-input', description: 'a command template', text: /\{\{|\{%|<%/ },
  {
    code: 'executable-input',
    description: 'a shell fragment',
    key: /^(?:cmd|commands?|shell|exec|run|argv|entrypoint|(?:pre|post)?install)$/i,
    text: /\$\(|`[^`]+`|&&|\|\||^[!#]!?[/a-z]|[|;] ?(?:sh|bash|zsh|rm|curl|wget|nc|sudo)\b|^(?:(?:ba|z)?sh -c|sudo|curl|wget|rm -\w+|chmod|npx|(?:npm|pip) install) /,
  },
  {
    code: 'executable-input',
    description: 'executable source',
    key: /^(?:code|scripts?|eval|function|hooks?)$/i,
    text: /\b(?:eval|exec|require|import|__import__|function|system)\(|\) ?=>|^ ?(?:def \w+\(|function \w+\(|from [\w.]+ import |import [\w.]+(?:$|;| from ))|\blambda [\w, ]{1,80}:|<script/m,
  },
  {
    code: 'policy-input',
    description: 'a policy patch',
    key: /^(?:network[_-]?|filesystem[_-]?|sandbox[_-]?)?polic(?:y|ies)(?:[_-]?patch(?:es)?)?$|^(?:egress|permissions)$/i,
  },
  { code: 'remote-artifact', description: 'a remote artifact', text: /[a-z]:\/\/|^(?:git\+|git@|github:|npm:|oci:)/i },
  {
    code: 'remote-artifact',
    description: 'a mutable artifact',
    text: /@(?:latest|next|main|master|HEAD|[~^]\d[\d.]*)$/,
  },
];

/** Reports code, credentials, policy and remote references in a profile's input. */
export function checkInputIsDeclarative(document: unknown): PathDiagnostic[] {
  const diagnostics: PathDiagnostic[] = [];
  walkData(getApplication(document).input, (value, inputPath) => {
    const last = inputPath.at(-1);
    const key = typeof last === 'string' ? last : '';
    const text = typeof value === 'string' ? value : '';
    if (containsSecret(text)) return;
    if (isSecretKey(key)) {
      diagnostics.push(createCredentialDiagnostic([...INPUT_PATH, ...inputPath]));
      return;
    }
    const match = FORBIDDEN_PATTERNS.find(
      (rule) => rule.key?.test(key) || rule.text?.test(text) || rule.text?.test(key),
    );
    if (!match) return;
    const { code, description } = match;
    diagnostics.push({
      path: [...INPUT_PATH, ...inputPath],
      code,
      message: `input contains ${description}`,
      hint: HINTS[code] ?? '',
    });
  });
  return diagnostics;
}

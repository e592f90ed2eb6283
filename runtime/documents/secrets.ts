const SECRET_WORDS =
  '(?:api[_-]?key|secret(?:[_-]?key)?|pass(?:word|wd|phrase)|credentials?|authorization|private[_-]?key|access[_-]?key|(?:access|auth|api|bearer|refresh|session)[_-]?token)';
const SECRET_KEY = new RegExp(`${SECRET_WORDS}$|^(?:token|cookie)$`, 'i');
const SECRET_ASSIGNMENT = new RegExp(`(?:${SECRET_WORDS}|\\btoken|\\bcookie)["']?\\s{0,8}[:=]`, 'i');

const SECRET_VALUE = new RegExp(
  [
    /\b(?:sk|pk|rk|nvapi|gsk|xai|glpat|xox[a-z])[-_][\w-]{16}/,
    /\b(?:gh[opsur]|github_pat|hf|npm)_\w{20}/,
    /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b|\bAIza[\w-]{30}/,
    /\beyJ[\w-]{10,200}\.eyJ/,
    /\b[Bb]earer [\w.~+/-]{16}/,
    /-----BEGIN [A-Z ]{0,20}PRIVATE KEY/,
    /:\/\/[^\s/@]{1,500}@/,
  ]
    .map(({ source }) => source)
    .join('|'),
);

const URL_WITH_QUERY = /:\/\/[^\s?#]{1,2000}(?!\?api-version=[A-Za-z0-9.-]{1,32}(?![^\s"']))[?#]\S/;

/** Whether `key` is a name under which a secret is usually stored. */
export function isSecretKey(key: string): boolean {
  return SECRET_KEY.test(key);
}

/** Whether `text` contains a token of a well-known format, or a URL with user info. */
export function containsSecret(text: string): boolean {
  return SECRET_VALUE.test(text);
}

/** Whether `text` may be printed. The check is conservative: it also rejects secret-like assignments and URL queries. */
export function isSafeToEcho(text: string): boolean {
  return !containsSecret(text) && !SECRET_ASSIGNMENT.test(text) && !URL_WITH_QUERY.test(text);
}

const QUOTE_LENGTH = 80;

/** Returns a user's `text` quoted and truncated for a message, or a placeholder if it may contain a secret. */
export function quote(text: string): string {
  if (!isSafeToEcho(text)) return '(not shown)';
  return JSON.stringify(text.length > QUOTE_LENGTH ? `${text.slice(0, QUOTE_LENGTH)}…` : text);
}

import type { PathDiagnostic } from '../../../runtime/documents/diagnostics.ts';
import { containsSecret } from '../../../runtime/documents/secrets.ts';
import { walkData } from '../../../runtime/documents/validate.ts';

/** Reports each key or string in `document` that looks like a credential. Records are committed and shipped. */
export function checkForCredentials(document: unknown): PathDiagnostic[] {
  const diagnostics: PathDiagnostic[] = [];
  walkData(document, (value, path) => {
    const key = path.at(-1);
    if ((typeof value === 'string' && containsSecret(value)) || (typeof key === 'string' && containsSecret(key))) {
      diagnostics.push(createCredentialDiagnostic([...path]));
    }
  });
  return diagnostics;
}

/** Returns a diagnostic for a credential at `path`. It conceals the source line. */
export function createCredentialDiagnostic(path: PathDiagnostic['path']): PathDiagnostic {
  return {
    path,
    code: 'credential-input',
    message: 'this looks like a credential',
    hint: 'remove it, and rotate it if it was ever committed; a deployment names its key with --api-key-env',
    conceal: true,
  };
}

// Decides whether a renewal may call an endpoint, and with which key. A catalog's files name both, but anyone who can
// change those files could name another URL, so the approvals are kept outside every catalog.
import { existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute, join } from 'node:path';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import { computeSha256Hex } from '../../runtime/contract/integrity.ts';
import { createFile, wrapWriteErrors } from '../../runtime/util/atomic-write.ts';
import { quoteShellArgument } from '../../runtime/util/text.ts';
import { formatJsonFile } from '../util/json.ts';

/** An origin that may be called, and the environment variable whose key it may receive. */
export interface EndpointAccess {
  readonly origin: string;
  readonly apiKeyEnv?: string;
}

/**
 * Returns the access for renewing a context whose entry states `recorded`: one of `requested`, which the command line
 * gives, or else `recorded` if this user has approved it before. Throws `needs-endpoint` otherwise.
 */
export function selectEndpointAccess(recorded: EndpointAccess, requested: readonly EndpointAccess[]): EndpointAccess {
  const { origin, apiKeyEnv } = recorded;
  const candidates = requested.filter((access) => access.origin === origin);
  const access =
    candidates.find((candidate) => candidate.apiKeyEnv === apiKeyEnv) ??
    (apiKeyEnv && isApproved(recorded) ? recorded : candidates[0]) ??
    (isApproved(recorded) ? recorded : undefined);
  if (access) return access;
  const [action, flagValue, keyHint] = apiKeyEnv
    ? [`send the key in ${apiKeyEnv} to`, `${origin}=${apiKeyEnv}`, '']
    : ['call', origin, " (append = and the name of its key's variable, if it needs one)"];
  throw new ModelfitError(
    'needs-endpoint',
    `the renewal would ${action} ${origin}, which you have not approved on this machine. ` +
      `To approve it, repeat the command with --endpoint ${quoteShellArgument(flagValue)}${keyHint}`,
  );
}

/** Records that this user has sent the key in `apiKeyEnv`, or none, to `url`, so that a renewal needs no flag. */
export function approveEndpointAccess(url: string, apiKeyEnv: string | undefined): void {
  const access = { origin: new URL(url).origin, apiKeyEnv };
  const file = getApprovalFile(access);
  try {
    wrapWriteErrors(file, () => mkdirSync(dirname(file), { recursive: true, mode: 0o700 }));
    createFile(file, formatJsonFile({ formatVersion: 1, ...access }), 0o600);
  } catch (error) {
    // A read-only home must not fail a finished run. The next renewal asks for --endpoint instead.
    if (!(error instanceof ModelfitError)) throw error;
  }
}

function isApproved(access: EndpointAccess): boolean {
  return existsSync(getApprovalFile(access));
}

/** One file for each approval, so that concurrent commands need no lock. */
function getApprovalFile({ origin, apiKeyEnv = '' }: EndpointAccess): string {
  const stateHome = process.env.XDG_STATE_HOME ?? '';
  const directory = join(isAbsolute(stateHome) ? stateHome : join(homedir(), '.local/state'), 'modelfit/endpoints');
  return join(directory, `${computeSha256Hex(`${origin} ${apiKeyEnv}`)}.json`);
}

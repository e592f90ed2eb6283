/** The base of every error that modelfit throws deliberately. Its message is for users, and contains no secret. */
export class ModelfitError extends Error {
  override readonly name: string = 'ModelfitError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

const DOCUMENT_CODES = {
  'file-unreadable': 'A file is missing or cannot be read.',
  'file-unwritable': 'A file could not be written, as on a full disk. Nothing is left half written.',
  locked: 'Another modelfit command holds the lock on the same directory.',
  encoding: 'A file is not UTF-8. Save it as UTF-8, with or without a BOM.',
  'limit-exceeded': 'Input is past a stated limit of size, nesting, list length or file count.',
  syntax: 'A file is not well-formed.',
  'yaml-feature': 'A YAML file uses an anchor, alias or tag, or holds several documents. Write the values out.',
  'duplicate-key': 'A mapping holds one key twice.',
  schema: 'A value does not fit its schema.',
  'unsafe-character': 'Text holds a control or bidirectional character, or half of a surrogate pair.',
  'invalid-timestamp': 'A date or time does not exist, or lacks its zone.',
  'config-shape':
    "An agent's config holds another kind of value than an edit needs, such as a string in place of a mapping.",
  'config-uneditable': "A value in an agent's config cannot be changed alone, as when a YAML alias shares it.",
  usage: 'The command line is wrong (exit 2).',
  unexpected: 'An unexpected error occurred. MODELFIT_DEBUG=1 prints its stack trace.',
} as const;

const CATALOG_CODES = {
  layout: 'A file or directory under `agents/` is not where the compiler reads one, or names another package.',
  symlink: 'A source is a symbolic link or a special file. Put the file itself there.',
  'duplicate-id': 'Two records or declarations share an id.',
  'dangling-reference': 'A record names a file, profile, receipt, entry or other id that does not exist.',
  'inexact-selector': 'A selector holds a prefix. List each exact id.',
  'router-route': 'A profile or support entry names a Model Router, which picks a model per request.',
  'executable-input': 'Profile input holds source code, a shell fragment, a template or an environment expansion.',
  'credential-input': 'A record holds a credential. Remove it, and rotate it if it was ever committed.',
  'policy-input': 'Profile input tries to change policy, which belongs to the sandbox.',
  'remote-artifact': 'Profile input names a remote or mutable artifact. Bundle it in the package.',
  'unknown-contract': 'A profile names a contract or contract version that its package does not declare.',
  'unpinned-version': 'A profile or active entry names a runtime version that its package does not pin.',
  'invalid-contract-schema': 'A schema of a contract is not a strict, self-contained JSON Schema 2020-12.',
  'module-error': 'A helper, driver or artifact does not compile, or imports from outside its package.',
  'unpinned-package': "An external package's release digest is missing from the catalog settings, or differs.",
  'stale-receipt': 'A source that an active entry was qualified with has changed. Run `modelfit qualify --stale`.',
  'receipt-mismatch': 'A receipt was edited, is for another profile, or does not name and pass an admitted context.',
  'invalid-receipt':
    'A receipt contradicts itself, lacks a needed `validUntil`, or claims more than its endpoint proves.',
  'context-mismatch': "An entry admits a context that its profile's selectors do not match.",
  'unobserved-claim': 'A supported profile changes state that no observer reads, and its entry records no such limit.',
  'invalid-retirement': 'A replacement is not active or changes the inference identity, or an entry cannot have one.',
  overlap: 'Two entries could both be selected for one identity.',
  'source-changed': 'A source changed while a command was working on it. Run the command again.',
  'bundle-stale': '`build --check` found a stale, missing or stray file in the committed catalog. Run `make catalog`.',
} as const;

const RESOLVER_CODES = {
  'invalid-trust': 'The trust file is missing or does not fit its schema.',
  'trust-expired': "The trust file's `validUntil` has passed. Take a newer image.",
  'invalid-seal': 'seal.json is missing, or is not a seal. Build or embed the bundle again.',
  untrusted: 'Fewer trusted keys than the threshold have signed the seal in the role that it needs.',
  rollback: 'The bundle is an older release than the trust file or the recorded state accepts.',
  'unsupported-format': 'A signed file has a format version that this modelfit does not read.',
  'bundle-damaged': 'A sealed file is missing or altered, or the bundle holds a file that is not sealed.',
  'bundle-replaced': 'A newer build replaced the bundle after it was opened. Open the catalog again.',
  'not-sealed': 'The bundle holds no such file or record.',
  'writable-by-others':
    'Under a release seal, someone other than the owner can replace the verifier or the trust file.',
  'invalid-identity': 'The identity does not fit its schema.',
  'unknown-package': 'The bundle has no package for this agent runtime.',
  'unpinned-runtime': 'The package does not pin this runtime version.',
  'model-router': 'The route picks a model per request, so no profile can be qualified for it.',
  revoked: 'The support entry for this route is revoked.',
  superseded: 'The support entry is superseded, and neither its policy nor a replacement allows the operation.',
  expired: 'The receipt behind the support entry has expired. Qualify the route again.',
  drifted:
    'The route needs a profile, but its runtime version, revision, serving or endpoint is not the qualified one.',
  ambiguous: 'Two support entries could be selected. The compiler refuses this, so the bundle is faulty.',
  'selection-unavailable': 'The recorded entry or its contract is no longer in the bundle, and nothing replaces it.',
  unauthorized: 'The qualification authorization is untrusted, out of date, or for another profile or context.',
  'invalid-key': 'A signing key is missing, is no Ed25519 private key, or lacks the role in the trust file.',
  'not-releasable': 'The bundle has a development seal or holds drafts, or its evidence has expired or soon will.',
  'target-exists': 'The command would overwrite something that it did not write.',
} as const;

const LIFECYCLE_CODES = {
  'profile-required':
    'A profile applies to the route, but no supported entry admits it. Qualify it, or pass `--allow-unqualified`.',
  'upgrade-unqualified': 'The route is qualified on the recorded runtime version, but not on the new one.',
  'user-conflict': 'The profile needs a key that the user has set otherwise, and no declared safeguard may narrow it.',
  'route-conflict': 'Two routes of one agent need different values for the same key.',
  'invalid-deployment':
    'A Deployment does not fit its schema, repeats a route or a role, mixes agents, or has a role that the package cannot write.',
  'credential-exposure':
    "The change would send one of the agent's credentials to another origin. Name the new key with `--api-key-env`.",
  'helper-refused': "The package's helper cannot do this for the agent's present config. The message says why.",
  'helper-failed':
    'A helper crashed, ran past its time limit, or gave an answer that does not fit the envelope or its result schema.',
  'postcondition-unmet':
    "The files that a profile would produce fail its contract's postcondition schema. Nothing is written.",
  'edit-denied': 'A helper proposed an edit outside its owned projection, to a protected key, or holding a secret.',
  'home-invalid':
    'The home is not a directory, or a file is behind a broken link or outside a home that the caller does not own.',
  'file-changed': 'Someone changed a file while modelfit was about to replace it. Their change is kept; run `recover`.',
  'state-invalid': 'The state file is damaged, or has a format version that this modelfit does not read.',
  'not-applied': 'The home has no recorded plan. Run `apply` first.',
  'transition-pending': 'An earlier command did not finish. Run `recover`.',
  'not-converged': "The agent's files, plugins, route or installed version do not match the recorded plan.",
  'evidence-only': 'The recorded plan was made under a qualification authorization, so it cannot be reused.',
  'selection-changed': 'The catalog now gives this route another selection, which a restart cannot apply.',
  'backup-invalid': 'The backup or clone source is missing, unfinished, of another package, or changed mid-way.',
  'clone-incompatible': "The clone's package, platform or inference identity is not that of its source.",
  'route-rejected': 'The gateway refused the new route, and kept its old one.',
  'route-unknown': "The gateway's live route cannot be read, or the outcome of changing it is unknown.",
  'route-drift': "The gateway's live route is not one that the record or the journal names.",
  'nothing-to-identify': 'The home holds the files of no known agent runtime, or of several.',
} as const;

const QUALIFY_CODES = {
  'install-failed': 'A pinned agent or server, or the Node or Python that it needs, could not be installed.',
  'server-unavailable': 'A defined server is not installed, did not start, or is not the one that a receipt pins.',
  'agent-missing': 'The agent is not installed. Run `modelfit install-agents`, or pass `--agent-bin`.',
  'agent-version': 'The installed agent is not the version that the context names.',
  'agent-failed': 'The agent does not start, or none of its requests reached the proxy. No receipt is written.',
  'agent-unprepared': "The command that a package's driver runs before the first turn failed.",
  'confinement-unavailable': 'A real model needs bubblewrap, or `--already-sandboxed`.',
  'unknown-record': 'No profile, acceptance criteria, receipt or support entry has this id.',
  'not-qualifiable': 'The run lacks a driver or a replay script, or the profile does not select the context.',
  'needs-endpoint': 'A renewal would call an endpoint, or send it a key, without your approval. Pass `--endpoint`.',
  'endpoint-unauthorized': 'The endpoint refused the key (HTTP 401 to 403). No receipt is written.',
  'endpoint-rate-limited': 'The endpoint kept answering HTTP 429, or asked for a long wait. No receipt is written.',
  'endpoint-unreachable': 'The endpoint cannot be reached, or redirects. No receipt is written.',
  'not-admissible':
    'The receipt did not pass, is stale, has expired or was retired; the entry is retired; or the objective or criteria are incomplete.',
} as const;

const DOMAINS_CODES = {
  'domain-layout': 'A Domain Profile file is misnamed or is a link, or an extension root is not a real directory.',
  'domain-id': "A Domain Profile's id differs from its directory's name, or belongs to another profile.",
  'domain-rule': 'A manifest.toml or overlay.toml breaks a rule of its format.',
  'domain-check-unknown': 'A Domain Profile asks for a check that is not registered.',
  'overlay-base': "An overlay's base is missing, is a draft, or differs from its directory's name.",
  'overlay-not-additive': 'An overlay declares a path, group, guidance variant, binding or check that its base has.',
} as const;

const AGENT_PROFILES_CODES = {
  'invalid-prompt': 'A system prompt has no source or two, or its file is blank, missing or outside the pack.',
  'prompt-digest': "A prompt file's text does not have the digest that its pack pins.",
  'invalid-settings': "A setting's default is not among its allowed values.",
  'forbidden-in-pack': 'A pack holds an endpoint, header, request fragment, tool list, hook or the like.',
  'inheritance-cycle': 'An Agent Profile extends itself, directly or through others.',
  'ambiguous-inheritance': 'A profile and an ancestor set one thing, and no rule says which of them wins.',
  'invalid-binding': 'A selector names no binding level or several, or a family without its provider.',
  'ambiguous-binding': 'Two bindings can match one identity at the same level, or two files name a fallback.',
  'invalid-choices': 'The choices name an unknown profile, setting or value, or the capabilities are malformed.',
  'migration-conflict': 'The legacy keys contradict each other or the choices file. Nothing was changed.',
} as const;

/** Every code with its meaning, under the heading that docs/errors.md gives it. */
export const CODES_BY_AREA = {
  'Reading files': DOCUMENT_CODES,
  'Building the catalog': CATALOG_CODES,
  'Verifying and resolving': RESOLVER_CODES,
  'Applying and lifecycle': LIFECYCLE_CODES,
  Qualification: QUALIFY_CODES,
  'Domain Profiles': DOMAINS_CODES,
  'Agent Profiles': AGENT_PROFILES_CODES,
} as const;

type Areas = typeof CODES_BY_AREA;

export type ErrorCode = { [Area in keyof Areas]: keyof Areas[Area] }[keyof Areas];

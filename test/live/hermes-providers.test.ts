import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { BUILT_IN_PROVIDERS, PROVIDER_ID_BY_ALIAS } from '../../agents/hermes/helper/built-in-providers.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { createTempDirectory } from '../support/cli.ts';

/** Hermes' own alias table is local to `resolve_provider`, so every word of that function is tried as an alias. */
const PRINT_PROVIDERS = `
import inspect, json, re
from hermes_cli.auth import PROVIDER_REGISTRY, AuthError, resolve_provider
from providers import list_providers

providers = [
    {"id": key, "baseUrl": value.inference_base_url, "urlVariable": value.base_url_env_var, "keyVariables": value.api_key_env_vars}
    for key, value in PROVIDER_REGISTRY.items() if key == value.id
]
names = set(re.findall(r'"([a-z0-9._-]+)":', inspect.getsource(resolve_provider)))
names.update(alias for provider in list_providers() for alias in provider.aliases)
aliases = {}
for name in names:
    try:
        aliases[name] = resolve_provider(name)
    except AuthError:
        pass
print(json.dumps({"providers": providers, "aliases": {name: key for name, key in aliases.items() if name != key}}))
`;

test("the tables of built-in providers and aliases equal the installed Hermes'", () => {
  const python = getInstalledPath('.cache/agents/hermes-0.19.0/bin/python');
  // Hermes would otherwise install the dependencies of a provider into its own environment.
  const env = { HOME: createTempDirectory(), PYTHONDONTWRITEBYTECODE: '1', HERMES_DISABLE_LAZY_INSTALLS: '1' };
  const { providers, aliases } = JSON.parse(execFileSync(python, ['-c', PRINT_PROVIDERS], { env, encoding: 'utf8' }));

  expect([...BUILT_IN_PROVIDERS.values()]).toEqual(
    providers.map((provider) => ({ ...provider, urlVariable: provider.urlVariable || undefined })),
  );
  // Hermes resolves vertex before it consults its registry.
  expect(Object.fromEntries([...PROVIDER_ID_BY_ALIAS].filter(([, id]) => id !== 'vertex'))).toEqual(aliases);
});

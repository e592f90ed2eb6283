import { SERVER_DEFINITIONS_DIRECTORY } from '../../../runtime/contract/bundle-paths.ts';
import { ModelfitError } from '../../../runtime/contract/errors.ts';
import type { ServerConfiguration, ServerDefinitionV1 } from '../../../runtime/contract/generated/types.ts';
import type { VerifiedCatalog } from '../../../runtime/resolver/catalog.ts';
import { isMapping } from '../../../runtime/util/data.ts';

export type Variables = Readonly<Record<string, string>>;

/** Returns the server definitions in the bundle `catalog`. */
export function listServerDefinitions(catalog: VerifiedCatalog): ServerDefinitionV1[] {
  return catalog
    .listPaths()
    .filter((path) => path.startsWith(`${SERVER_DEFINITIONS_DIRECTORY}/`))
    .sort()
    .map((path) => catalog.readJson<ServerDefinitionV1>(path));
}

/** Returns `variables` with those of `configuration` added. */
export function addConfigurationVariables(variables: Variables, configuration: ServerConfiguration): Variables {
  return { ...variables, ...configuration.variables, model: configuration.model };
}

/**
 * Returns `template`, a part of `definition`, with each `{name}` in its strings and keys replaced from `variables`. A
 * mapping `{ forEachConfiguration: item }` becomes a list with one item for each configuration.
 */
export function substituteVariables<Template>(
  definition: ServerDefinitionV1,
  template: Template,
  variables: Variables,
): Template {
  const substituteText = (text: string, scope: Variables): string =>
    text.replace(/\{(\w+)\}/g, (placeholder, name: string) => {
      if (Object.hasOwn(scope, name)) return scope[name] as string;
      const known = Object.keys(scope).join(', ');
      const message = `the definition of ${definition.metadata.id} uses ${placeholder}; its variables are ${known}`;
      throw new ModelfitError('server-unavailable', message);
    });
  const substitute = (value: unknown, scope: Variables): unknown => {
    if (typeof value === 'string') return substituteText(value, scope);
    if (Array.isArray(value)) return value.map((item) => substitute(item, scope));
    if (!isMapping(value)) return value;
    if ('forEachConfiguration' in value) {
      return definition.spec.configurations.map((configuration) =>
        substitute(value.forEachConfiguration, addConfigurationVariables(scope, configuration)),
      );
    }
    return Object.fromEntries(
      Object.entries(value).map(([key, child]) => [substituteText(key, scope), substitute(child, scope)]),
    );
  };
  return substitute(template, variables) as Template;
}

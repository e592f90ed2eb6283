import { join, relative } from 'node:path';
import { DOMAINS_DIRECTORY } from '../../runtime/contract/bundle-paths.ts';
import { SourceCatalog } from '../catalog/source-catalog.ts';
import { addSources } from './add-sources.ts';
import { getPackage } from './scaffold-profile.ts';
import { createDraftManifest, prependSchemaComment, readInstalledFiles, renderTemplate } from './templates.ts';

const PACKAGE_ID_PLACEHOLDER = /example-agent/g;

interface ScaffoldOptions {
  readonly root: string;
  /** Lower-case letters, digits and hyphens. The caller must have validated it, because it becomes a path. */
  readonly name: string;
}

/** Scaffolds a package for an agent with one JSON config, which builds and conforms unedited. Returns the files written. */
export async function scaffoldPackage({ root, name }: ScaffoldOptions): Promise<string[]> {
  const catalog = await SourceCatalog.open({ root, evidenceOnly: true });
  const files = readInstalledFiles('templates', 'package').map(([path, template]): [string, string] => {
    const [file, text] = [`agents/${name}/${path}`, template.replace(PACKAGE_ID_PLACEHOLDER, name)];
    return path === 'manifest.yaml' ? prependSchemaComment(file, 'package-manifest', text) : [file, text];
  });
  return addSources(catalog, new Map(files));
}

/** Scaffolds an Agent Profile pack, with a bindings file for the ids in `options.model`. Returns the files written. */
export async function scaffoldAgentProfile(
  options: ScaffoldOptions & { package?: string; extends?: string; model?: readonly string[] },
): Promise<string[]> {
  const { root, name, extends: parent, model = [] } = options;
  const catalog = await SourceCatalog.open({ root, evidenceOnly: true });
  const { id, directory } = getPackage(catalog.packages, options.package);
  const pack = renderTemplate('agent-profile.yaml', {
    'metadata.namespace': id,
    'metadata.name': name,
    ...(parent && { extends: parent }),
  });
  const bindings = model.map((canonicalModelId) => ({ selector: { canonicalModelId }, profileId: `${id}/${name}` }));
  const files = [prependSchemaComment(`${directory}/agent-profiles/${name}/profile.yaml`, 'agent-profile', pack)];
  if (bindings.length > 0) {
    const text = renderTemplate('binding.yaml', { 'spec.bindings': bindings });
    files.push(
      prependSchemaComment(`${directory}/agent-profiles/bindings/${name}.yaml`, 'agent-profile-bindings', text),
    );
  }
  return addSources(catalog, new Map(files));
}

/** Scaffolds a draft Domain Profile, in the catalog or in `extensionRoot`. Returns the files written. */
export async function scaffoldDomainProfile({
  root,
  name,
  extensionRoot,
}: ScaffoldOptions & { extensionRoot?: string }): Promise<string[]> {
  const catalog = await SourceCatalog.open({ root, extensionRoot, evidenceOnly: true });
  const directory = extensionRoot === undefined ? DOMAINS_DIRECTORY : relative(root, join(extensionRoot, 'profiles'));
  const text = createDraftManifest(name);
  return addSources(catalog, new Map([[`${directory}/${name}/manifest.toml`, text]]));
}

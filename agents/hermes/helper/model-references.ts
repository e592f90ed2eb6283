import { isMapping, type Mapping } from '../../_shared/config-values.ts';
import { type ConfigPath, type HermesConfig, toList, toMapping } from './config.ts';

/** A mapping of config.yaml that selects a model other than the default one. */
export interface ModelReference {
  readonly path: ConfigPath;
  readonly entry: Mapping;
}

/** Returns the fallback, subagent, auxiliary, alias, speech and mixture-of-agents entries of config.yaml. */
export function listModelReferences({ root }: HermesConfig): ModelReference[] {
  const listChildren = ({ path, entry }: ModelReference, key: string): ModelReference[] => {
    const value = entry[key];
    if (isMapping(value)) return [{ path: [...path, key], entry: value }];
    return toList(value).map((item, index) => ({ path: [...path, key, index], entry: toMapping(item) }));
  };
  const listMembers = (parent: ModelReference): ModelReference[] =>
    Object.keys(parent.entry).flatMap((key) => listChildren(parent, key));
  const listSections = (...keys: string[]): ModelReference[] =>
    keys.flatMap((key) => listChildren({ path: [], entry: root }, key));

  const auxiliaryTasks = listSections('auxiliary').flatMap(listMembers);
  const presets = listSections('moa')
    .flatMap((moa) => listChildren(moa, 'presets'))
    .flatMap(listMembers);
  return [
    ...listSections('fallback_providers', 'fallback_model', 'delegation'),
    ...listSections('model_aliases', 'tts', 'stt').flatMap(listMembers),
    ...auxiliaryTasks,
    ...auxiliaryTasks.flatMap((task) => listChildren(task, 'fallback_chain')),
    ...presets.flatMap((preset) => ['reference_models', 'aggregator'].flatMap((key) => listChildren(preset, key))),
  ];
}

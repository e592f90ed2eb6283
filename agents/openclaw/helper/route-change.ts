/** Compares the route that an identity asks for with the one that openclaw.json has. */

import type { InferenceIdentityV1 } from 'modelfit/package';
import { isSameUrl } from '../../_shared/config-values.ts';
import { normalizeId } from './config.ts';
import type { LoadedConfig } from './loader.ts';
import {
  getModelSelection,
  type ModelReference,
  type ModelSelection,
  type ResolvedModel,
  resolveModel,
} from './models.ts';
import { listActiveUses } from './roles.ts';

export interface RouteChange {
  readonly target: ModelReference & { readonly api: string; readonly baseUrl: string };
  /** What the config says about the target model, before any edit. */
  readonly current: ResolvedModel;
  /** The default agent's model, before any edit. */
  readonly selection: ModelSelection;
  /** Whether a key of the config selects the target model, before any edit. */
  readonly isInUse: boolean;
  readonly changesUrl: boolean;
  readonly changesApi: boolean;
  /** Whether the route adds the model to its provider's block. */
  readonly addsEntry: boolean;
}

/** Returns what must change in `loaded` for OpenClaw to have the route of `identity`. */
export function compareRoute(loaded: LoadedConfig, { inference }: InferenceIdentityV1): RouteChange {
  const { inSandbox, model, api, endpoint } = inference;
  const baseUrl = inSandbox.baseUrl ?? endpoint.url;
  const target = { providerKey: normalizeId(inSandbox.providerKey), modelId: model.id, api, baseUrl };
  const current = resolveModel(loaded, target);
  const selection = getModelSelection(loaded.effective);
  const isInUse = listActiveUses(loaded.effective, target).length > 0;
  const changesUrl = !isSameUrl(current.baseUrl, baseUrl);
  const changesApi = current.api !== api;

  const { builtIn, entries } = current.provider;
  const isDiscovering = entries.length === 0 && selection.model?.providerKey === target.providerKey;
  const isProvidedByPlugin =
    loaded.effective.models?.mode !== 'replace' &&
    (builtIn?.modelSource === 'resolver' || (builtIn?.modelSource === 'discovery' && isDiscovering));
  const addsEntry = !current.entry && (changesUrl || changesApi || !(isInUse || isProvidedByPlugin));
  return { target, current, selection, isInUse, changesUrl, changesApi, addsEntry };
}

export function isSameOrigin(left: string | undefined, right: string | undefined): boolean {
  const [leftOrigin, rightOrigin] = [left, right].map((text) => URL.parse(text ?? '')?.origin);
  return leftOrigin !== undefined && leftOrigin === rightOrigin;
}

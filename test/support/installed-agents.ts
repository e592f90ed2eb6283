import { readManifests } from '../../generator/qualify/isolation/agent-installation.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';

/** Returns the newest version that the manifest of `packageId` pins, which is the one that the live tests run. */
export function getNewestVersion(packageId) {
  return readManifests(getInstalledPath(), [packageId])[0].spec.runtime.versions.at(-1);
}

/** Returns `path` within the installation of the newest pinned version of `packageId`. */
export function getAgentPath(packageId, ...path) {
  return getInstalledPath('.cache/agents', `${packageId}-${getNewestVersion(packageId)}`, ...path);
}

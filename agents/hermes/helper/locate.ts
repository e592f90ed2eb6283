import { basename, dirname, join, resolve } from 'node:path';
import type { AgentRuntimeOperationResultV1, FileLocationsV1, LocateRequest } from 'modelfit/package';

const PROFILE_NAME = /^[a-z0-9][a-z0-9_-]{0,63}$/;

/** Returns the path of each of Hermes' files, given the variables in `request.environment` and the active profile. */
export default function locateFiles(request: LocateRequest): AgentRuntimeOperationResultV1 {
  const { home, workingDirectory } = request.input;
  const { HERMES_HOME, HERMES_MANAGED_DIR } = request.environment ?? {};
  const defaultRoot = join(home, '.hermes');
  const hermesHome = HERMES_HOME?.trim() ? resolve(workingDirectory, HERMES_HOME.trim()) : defaultRoot;
  const isProfileDirectory = basename(dirname(hermesHome)) === 'profiles';
  const ownRoot = isProfileDirectory ? dirname(dirname(hermesHome)) : hermesHome;
  const root = hermesHome.startsWith(`${defaultRoot}/`) ? defaultRoot : ownRoot;

  // A HERMES_HOME that names a profile takes precedence over active_profile.
  const pointer = isProfileDirectory ? '' : String(request.documents['active-profile'] ?? '');
  const profileName = pointer.trim().toLowerCase() || 'default';
  if (!PROFILE_NAME.test(profileName)) {
    const refusal = `expected a profile name in ${join(root, 'active_profile')}. Run "hermes profile use default"`;
    return { protocol: 1, edits: [], refusal };
  }
  const directory = profileName === 'default' ? hermesHome : join(root, 'profiles', profileName);
  const managedDirectory = resolve(workingDirectory, HERMES_MANAGED_DIR?.trim() || '/etc/hermes');

  const files: FileLocationsV1['files'] = {
    'active-profile': { paths: [join(root, 'active_profile')] },
    config: { paths: [join(directory, 'config.yaml')] },
    'plugin-manifest': { paths: [join(directory, 'plugins/modelfit/plugin.yaml')] },
    'plugin-entry': { paths: [join(directory, 'plugins/modelfit/__init__.py')] },
    'plugin-transforms': { paths: [join(directory, 'plugins/modelfit/transforms.py')] },
    'plugin-settings': { paths: [join(directory, 'plugins/modelfit/settings.json')] },
    dotenv: { paths: [join(directory, '.env')] },
    auth: { paths: [join(directory, 'auth.json')] },
    sessions: { paths: [join(directory, 'sessions/sessions.json')] },
    'root-auth': { paths: [join(root, 'auth.json')], format: 'json', includedAt: { file: 'auth', path: [] } },
    'managed-dotenv': { paths: [join(managedDirectory, '.env')], format: 'dotenv' },
    'managed-config': {
      paths: [join(managedDirectory, 'config.yaml')],
      format: 'yaml',
      dialect: 'yaml-1.1',
      includedAt: { file: 'config', path: [] },
    },
  };
  return { protocol: 1, edits: [], output: { files } };
}

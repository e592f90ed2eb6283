import { describe, expect, it } from 'vitest';
import { compileCatalog } from '../../generator/compile/compile.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { loadCoreFiles } from './project.ts';
import { PROTECTIONS } from './protections.ts';
import { auditProtections, findAgentWords, findForbiddenImports, findImportCycles } from './rules.ts';

const core = loadCoreFiles();

/** Contract keys that are named after a field or concept of a wire protocol, which core knows. */
const PROTOCOL_TERMS = [
  'chatTemplate',
  'chatTemplateKwargs',
  'contextWindow',
  'maxOutputTokens',
  'maxTokens',
  'reasoningEffort',
  'requestFields',
];

describe('imports', () => {
  it('follow the layers', () => expect(findForbiddenImports(core)).toEqual([]));

  it('are reported when they break the layers', () => {
    const files = loadCoreFiles({
      'runtime/lifecycle/a.ts': "await import('../../generator/bundle/build.ts');",
      'runtime/resolver/b.ts': "export * from 'yaml';",
      'generator/compile/c.ts': "import '../../agents/pi/helper/route.ts'; import '../../runtime/contract/errors.ts';",
      'generator/qualify/d.ts': "import type { Entry } from '../admission/admit.ts'; import '../bundle/build.ts';",
      'generator/e.ts': '',
    });
    expect(findForbiddenImports(files)).toEqual([
      'runtime/lifecycle/a.ts imports generator/bundle/build.ts',
      'runtime/resolver/b.ts imports package:yaml',
      'generator/compile/c.ts imports agents/pi/helper/route.ts',
      'generator/qualify/d.ts imports generator/admission/admit.ts',
      'generator/e.ts is in no layer',
    ]);
  });

  it('have no cycle', () => expect(findImportCycles(core)).toEqual([]));

  it('are reported when they form a cycle', () => {
    const files = loadCoreFiles({ 'a.ts': "import './b.ts';", 'b.ts': "import type { A } from './a.ts';" });
    expect(findImportCycles(files)).toEqual(['a.ts > b.ts > a.ts']);
  });
});

describe('core', async () => {
  const { packages, policy, files } = await compileCatalog({ root: getInstalledPath(), evidenceOnly: true });
  const providers = [...Object.keys(policy.fixedEndpoints), ...policy.routerProviders];
  const listSchemaKeys = ({ properties = {} }) =>
    Object.entries(properties).flatMap(([key, schema]) => [key, ...listSchemaKeys(schema)]);
  const nativeKeys = packages.flatMap(({ record }) =>
    record.contracts.flatMap(({ inputSchema }) => listSchemaKeys(inputSchema)),
  );
  const runtimes = packages.flatMap(({ id, record }) => [
    id,
    record.manifest.metadata.displayName,
    record.manifest.spec.runtime.executable,
  ]);
  const agentKeys = nativeKeys.filter((key) => /[A-Z]/.test(key) && !PROTOCOL_TERMS.includes(key));
  const servers = [...files.keys()].flatMap((path) => /^catalog\/_servers\/(.+)\.json$/.exec(path)?.[1] ?? []);
  const words = [...new Set([...runtimes, ...servers, ...providers, ...agentKeys])];

  it('names no runtime, server, provider or native key', () => expect(findAgentWords(core, words)).toEqual([]));

  it('reports a file that names one', () => {
    const files = loadCoreFiles({ 'runtime/a.ts': "const isHermesHome = api === 'nvidia-prod'; // for toolSearch" });
    expect(findAgentWords(files, words)).toEqual(
      expect.arrayContaining(['hermes', 'nvidia-prod', 'toolSearch'].map((word) => `runtime/a.ts names ${word}`)),
    );
  });
});

describe('the protection audit', () => {
  it('finds every site registered', () => expect(auditProtections(core, PROTECTIONS)).toEqual([]));

  it('fails on a new site, however it imports, and on a stale exemption', () => {
    const files = loadCoreFiles({
      'runtime/run.ts': "import { spawn } from 'node:child_process'; export function run() { spawn('x'); }",
      'runtime/a.ts': "import { exec as go } from 'child_process'; export const start = () => go('x');",
      'runtime/b.ts': "(await import('node:child_process')).exec('x');",
    });
    const protection = {
      ...PROTECTIONS[1],
      wrappers: { 'runtime/run.ts#run': '' },
      exemptions: { 'runtime/gone.ts#old': '' },
    };
    expect(auditProtections(files, [protection])).toEqual([
      'runtime/a.ts#start starts a process: go through runtime/run.ts#run',
      'runtime/b.ts starts a process: go through runtime/run.ts#run',
      'runtime/gone.ts#old no longer starts a process: remove it from the table',
    ]);
  });
});

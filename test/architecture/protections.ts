/**
 * Every place that reads bundle bytes, starts a process or writes an agent's files. `raw` matches imports that can do
 * so. Code goes through a wrapper; an exemption says why its site need not.
 */
export const PROTECTIONS = [
  {
    protects: 'reads bytes that could be the bundle',
    within: ['runtime/', 'generator/release/', 'generator/review/'],
    raw: {
      'node:fs': /^(readFile|read|readv|open|createReadStream|cp|copyFile)(Sync)?$/,
      'runtime/util/read-file.ts': /LimitedFile$/,
    },
    wrappers: {
      'runtime/resolver/sealed-files.ts#openSealedFiles': 'checks the digest before it hands bytes out',
    },
    exemptions: {
      'runtime/util/read-file.ts#readLimitedFile': 'is the size-limited read beneath the wrapper',
      'runtime/util/read-file.ts#readStreamPrefix': 'is part of readLimitedFile',
      'runtime/resolver/catalog.ts#readUnsignedJson': 'reads the seal and the trust file, which have no digest',
      'runtime/documents/read-document.ts#readSourceBytes': 'reads files that people type',
      'runtime/util/process-identity.ts#readProcFile': 'reads /proc',
      'runtime/util/atomic-write.ts#withOpenFile': 'opens files to write them',
      'runtime/lifecycle/artifacts.ts#findAlteredFiles': 'compares the bytes with their sealed digest',
      'runtime/lifecycle/installed-agent.ts#readOptionalText': "reads an installed agent's package metadata",
      'runtime/lifecycle/home.ts#readHomeFile': "reads the agent's home",
      'generator/review/read-snapshot.ts#readDirectory':
        'compares unsealed catalogs, and runs only their helpers, isolated',
    },
  },
  {
    protects: 'starts a process',
    within: ['runtime/', 'generator/'],
    raw: { 'node:child_process': /^[a-z]/ },
    wrappers: {
      'runtime/lifecycle/helper-process.ts#HelperRunner': 'runs a helper, with no environment, file or process',
      'generator/qualify/isolation/process-runner.ts#runProcess':
        'runs an agent or a check, under limits of time and output',
    },
    exemptions: {
      'generator/toolchain/declarations.ts#emitDeclarations': 'runs tsc while the tool itself is built',
      'runtime/lifecycle/openshell-cli.ts#runOpenShell': 'runs the gateway tool that the operator names, with no shell',
      'generator/qualify/isolation/agent-installation.ts#runInstaller': 'installs a pinned agent or server',
      'generator/qualify/servers/server-process.ts#spawnCommand': 'runs a defined server, with no inherited variable',
      'generator/qualify/isolation/agent-installation.ts#canCreateVirtualEnvironment':
        'tries whether an interpreter works',
      'generator/qualify/isolation/lockfiles.ts#formatMissingRequirements': 'asks pip what is installed',
      'generator/catalog/temporary-catalog.ts#getGitCommit': 'asks git for the commit',
      'generator/qualify/isolation/bridge-main.ts#spawn': 'runs inside the confinement',
      'generator/qualify/isolation/process-runner.ts#requireBubblewrap': 'tries whether bubblewrap works',
      'generator/qualify/isolation/process-tree.ts#readPsEntries': 'lists processes where there is no /proc',
      'generator/qualify/isolation/shims.ts#queryVersionManager': 'asks a version manager which program a shim runs',
      'generator/qualify/tasks/checks/serve-probe-main.ts#probeServer': 'runs inside the confinement',
      'generator/review/read-snapshot.ts#readRevision': 'reads a revision through git',
    },
  },
  {
    protects: "could write an agent's files",
    within: ['runtime/'],
    raw: {
      'node:fs':
        /^(writeFile|write|writev|appendFile|rename|rm|rmdir|unlink|mkdir|link|symlink|cp|copyFile|truncate|chmod|chown|createWriteStream)(Sync)?$/,
      'runtime/util/atomic-write.ts': /^(replaceFile|createFile|removeStagedFiles)$/,
    },
    wrappers: {
      'runtime/lifecycle/home.ts#writeHomeFile': 'stays within the home, and replaces a file in one durable step',
    },
    exemptions: {
      'runtime/util/atomic-write.ts#replaceFile': 'is beneath the wrapper',
      'runtime/util/atomic-write.ts#createFile': 'is beneath the wrapper',
      'runtime/util/atomic-write.ts#removeStagedFiles': 'is beneath the wrapper',
      'runtime/util/atomic-write.ts#withStagedFile': 'is beneath the wrapper',
      'runtime/util/lock.ts#withLock': 'writes lock files',
      'runtime/util/lock.ts#tryAcquireLock': 'writes lock files',
      'runtime/lifecycle/home.ts#createDirectories': 'creates directories within the home',
      'runtime/lifecycle/home.ts#removeEmptyDirectories': 'removes empty directories that modelfit created',
      'runtime/lifecycle/home.ts#removeDirectoryTree': 'removes an installed artifact that no plan uses',
      'runtime/lifecycle/home.ts#removeStagedHomeFiles': 'removes what a killed write left',
      'runtime/lifecycle/migrate.ts#addChoices': 'writes the choices file',
    },
  },
];

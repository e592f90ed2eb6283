import type { Files } from '../support.ts';

/** The test data of one Domain Profile. A new profile adds a fixture, and no assertion. */
export interface ProfileFixture {
  id: string;
  entry: string;
  goal: string;
  /** Sources of the entry file. */
  correct: string;
  wrongOutput: string;
  /** Its error is on line 2. */
  uncompilable: string;
  declaresDependency: Files;
  /** The files that the installer creates. */
  installedDependency: Files;
}

const createPythonSource = (greeting: string) => `import argparse
parser = argparse.ArgumentParser()
parser.add_argument("name")
print(f"${greeting}, {parser.parse_args().name}!")
`;

const createNodeSource = (greeting: string) => `const [name] = process.argv.slice(2);
console.log(name === '--help' ? 'usage: cli.js NAME' : '${greeting}, ' + name + '!');
`;

const createServiceSource = (greeting: string) => `require('node:http')
  .createServer((request, response) => response.end('${greeting}, ' + request.url.slice(1) + '!'))
  .listen(process.env.PORT, '127.0.0.1');
`;

const NODE_FIXTURE = {
  uncompilable: '#!/usr/bin/env node\nconst = 1;\n',
  declaresDependency: { 'package.json': '{"dependencies": {"left-pad": "^1.3.0"}}' },
  installedDependency: { 'node_modules/left-pad/package.json': '{}' },
};

export const PROFILE_FIXTURES: ProfileFixture[] = [
  {
    id: 'node-cli',
    entry: 'cli.js',
    goal: 'Write a greeter. `cli.js Ada` prints `Hello, Ada!`',
    correct: createNodeSource('Hello'),
    wrongOutput: createNodeSource('Bye'),
    ...NODE_FIXTURE,
  },
  {
    id: 'node-service',
    entry: 'server.js',
    goal: 'Write a greeter. `GET /Ada` returns `Hello, Ada!`',
    correct: createServiceSource('Hello'),
    wrongOutput: createServiceSource('Bye'),
    ...NODE_FIXTURE,
  },
  {
    id: 'python-cli',
    entry: 'main.py',
    goal: 'Write a greeter. `main.py Ada` prints `Hello, Ada!`',
    correct: createPythonSource('Hello'),
    wrongOutput: createPythonSource('Bye'),
    uncompilable: '#!/usr/bin/env python3\ndef (:\n',
    declaresDependency: { 'requirements.txt': 'PyYAML>=6  # for the config\n' },
    installedDependency: { '.python-deps/pyyaml-6.0.dist-info/METADATA': '' },
  },
];

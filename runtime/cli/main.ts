#!/usr/bin/env node
import { registerAdoptionCommands, registerSandboxCommands } from './lifecycle-commands.ts';
import { createProgram, runProgram } from './program.ts';
import { registerResolverCommands } from './resolver-commands.ts';

const program = createProgram(
  'sandbox.mjs',
  'Resolves and applies model-specific agent behaviour from a signed bundle.',
);
registerResolverCommands(program);
registerAdoptionCommands(program);
registerSandboxCommands(program);
await runProgram(program);

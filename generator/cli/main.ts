#!/usr/bin/env node
import { enableCompileCache } from 'node:module';
import { getInstalledPath } from '../util/installation.ts';

// The cache holds executable code, so it is in the installation and not in a directory that other users can write to.
enableCompileCache(getInstalledPath('dist/compile-cache'));
await import('./program.ts');

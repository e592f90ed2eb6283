import { rmSync } from 'node:fs';
import { resolve } from 'node:path';
import { bundleTool } from './bundles.ts';
import { writeCatalogTemplate } from './catalog-template.ts';
import { generateContract } from './codegen.ts';
import { emitDeclarations } from './declarations.ts';

await generateContract(resolve('schemas'), resolve('runtime/contract/generated'));
rmSync('dist', { recursive: true, force: true });
await Promise.all([bundleTool(), emitDeclarations()]);
writeCatalogTemplate('dist/catalog-template.d.ts');

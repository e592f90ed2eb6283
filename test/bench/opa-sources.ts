import { generateKeyPairSync } from 'node:crypto';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { getInstalledPath } from '../../generator/util/installation.ts';

/** The workload's own YAML files, laid out so that OPA finds an entry by its model. Returns the signing key's file. */
export function writeOpaSources({ root, admitted }, directory) {
  const copySource = (source, ...path) => {
    mkdirSync(join(directory, ...path), { recursive: true });
    copyFileSync(join(root, 'agents', source), join(directory, ...path, 'data.yaml'));
  };
  for (const { id, profile, receipt, identities } of admitted) {
    copySource(`demo/optimizations/profiles/${profile.metadata.id}.yaml`, 'profiles', profile.metadata.id);
    copySource(`demo/optimizations/qualifications/${receipt.metadata.id}.yaml`, 'receipts', receipt.metadata.id);
    copySource(`_catalog/support/demo/${id}.yaml`, 'entries', identities[0].inference.model.id.replaceAll('/', '_'));
  }
  copyFileSync(getInstalledPath('test/bench/policy.rego'), join(directory, 'policy.rego'));
  const keyFile = `${directory}.pem`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  writeFileSync(keyFile, privateKey.export({ type: 'pkcs1', format: 'pem' }));
  return keyFile;
}

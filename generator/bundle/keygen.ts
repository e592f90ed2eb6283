import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseConfig } from '../../runtime/config-editor/config.ts';
import { setValue } from '../../runtime/config-editor/edit.ts';
import { ModelfitError } from '../../runtime/contract/errors.ts';
import type { KeyRole } from '../../runtime/contract/generated/types.ts';
import validateTrust from '../../runtime/contract/generated/validators/trust.js';
import { parseValidDocument, readText } from '../../runtime/documents/read-document.ts';
import { createFile, replaceFile } from '../../runtime/util/atomic-write.ts';
import { formatJsonFile } from '../util/json.ts';
import { createTrust, ensurePrivateDirectory, exportPrivateKey, generateKey, getPublicKeyHex } from './keys.ts';

interface KeygenRequest {
  readonly root: string;
  readonly role: KeyRole;
  readonly keyFile?: string;
  readonly trustFile?: string;
}

export interface GeneratedKey {
  readonly keyFile: string;
  readonly trustFile: string;
  readonly publicKey: string;
  readonly role: KeyRole;
}

/**
 * Writes a new private key to `keyFile`, and adds its public key with `role` to `trustFile`, which is created if it is
 * missing.
 */
export function generateSigningKey({ root, role, ...files }: KeygenRequest): GeneratedKey {
  const keyFile = files.keyFile ?? join(ensurePrivateDirectory(root), `${role}-key.pem`);
  const trustFile = files.trustFile ?? join(ensurePrivateDirectory(root), 'release-trust.json');
  const key = generateKey();
  const publicKey = getPublicKeyHex(key);
  const trust = existsSync(trustFile)
    ? addKeyToTrustFile(trustFile, publicKey, role)
    : formatJsonFile(createTrust(key, [role], 1));

  if (!createFile(keyFile, exportPrivateKey(key), 0o600)) {
    throw new ModelfitError('target-exists', `${keyFile} exists, and a key is never overwritten`);
  }
  try {
    replaceFile(trustFile, trust);
  } catch (error) {
    rmSync(keyFile);
    throw error;
  }
  return { keyFile, trustFile, publicKey, role };
}

/** Returns the text of the trust file with the key added, keeping its comments and formatting. */
function addKeyToTrustFile(file: string, publicKey: string, role: KeyRole): string | undefined {
  const text = readText(file);
  parseValidDocument({ file, text }, validateTrust);
  const config = parseConfig({ file, text, format: /\.ya?ml$/i.test(file) ? 'yaml' : 'json' });
  return setValue(config, ['keys', { where: 'publicKey', equals: publicKey }, 'roles'], [role]).text;
}

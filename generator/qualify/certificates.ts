// @peculiar/x509 requires this polyfill to be loaded first.
import 'reflect-metadata';
import { KeyObject } from 'node:crypto';
import { isIP } from 'node:net';
import * as x509 from '@peculiar/x509';

const ALGORITHM = { name: 'ECDSA', namedCurve: 'P-256', hash: 'SHA-256' };
const DAY_MS = 86_400_000;

/** A TLS server's certificate and private key, and the certificate that its clients must trust. All are PEM text. */
export interface ServerCredentials {
  readonly cert: string;
  readonly key: string;
  readonly authorityCertificate: string;
}

/**
 * Creates a certificate for `hostnames`, signed by a new certificate authority. The authority's private key is not
 * extractable and is discarded on return, so it signs no other certificate.
 */
export async function createServerCredentials(hostnames: readonly string[]): Promise<ServerCredentials> {
  const authorityKeys = await crypto.subtle.generateKey(ALGORITHM, false, ['sign', 'verify']);
  const serverKeys = await crypto.subtle.generateKey(ALGORITHM, true, ['sign', 'verify']);
  const issuer = 'CN=modelfit temporary authority';
  const common = {
    issuer,
    signingKey: authorityKeys.privateKey,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + 7 * DAY_MS),
  };
  // Python 3.13 verifies strictly: it requires the key usage and both key identifiers.
  const authority = await x509.X509CertificateGenerator.create({
    ...common,
    subject: issuer,
    publicKey: authorityKeys.publicKey,
    extensions: [
      new x509.BasicConstraintsExtension(true, 0, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
      await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  const server = await x509.X509CertificateGenerator.create({
    ...common,
    subject: 'CN=modelfit proxy',
    publicKey: serverKeys.publicKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension(hostnames.map(toAlternativeName)),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  return {
    cert: server.toString('pem'),
    key: KeyObject.from(serverKeys.privateKey).export({ type: 'pkcs8', format: 'pem' }).toString(),
    authorityCertificate: authority.toString('pem'),
  };
}

function toAlternativeName(hostname: string): x509.JsonGeneralName {
  const value = hostname.replace(/^\[|\]$/g, '');
  return { type: isIP(value) ? 'ip' : 'dns', value };
}

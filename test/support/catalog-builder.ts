import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { dump, load } from 'js-yaml';
import { buildCatalog } from '../../generator/bundle/build.ts';
import { compileCatalog } from '../../generator/compile/compile.ts';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { computeRecordDigest } from '../../generator/util/json.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import { createDemoPackage } from './demo-package.ts';
import {
  createAcceptanceDocument,
  createEntryDocument,
  createIdentity,
  createProfileDocument,
  createReceiptDocument,
  createSettingsDocument,
} from './documents.ts';

export * from './documents.ts';

/**
 * Makes valid source trees and signed bundles for tests and benchmarks. Documents that it returns stay editable: each
 * `write` puts them on disk again. Digests are pinned once, by the first `write` after `admit`, as a real run's would be.
 */
export class CatalogBuilder {
  /** Documents or text by path under the root. Delete one to remove its file. */
  files = new Map();
  settings = createSettingsDocument();
  #written = new Map();
  #unpinned = [];
  #count = 0;

  constructor(root, { demo = true } = {}) {
    this.root = root;
    this.files.set('agents/_catalog/catalog.yaml', this.settings);
    if (demo) this.addPackage('demo');
  }

  /** A synthetic package, with any of its files replaced. Returns its manifest. */
  addPackage(id, files = {}) {
    const all = {
      ...createDemoPackage(id),
      'optimizations/acceptance/basic.yaml': createAcceptanceDocument('basic'),
      ...files,
    };
    for (const [path, content] of Object.entries(all)) this.files.set(`agents/${id}/${path}`, content);
    return all['manifest.yaml'];
  }

  /** A first-party package without its receipts. Returns its profiles by id, for `admit`. */
  addShippedPackage(id) {
    const filter = (path) => !path.endsWith('qualifications');
    for (const directory of [id, '_shared', '_catalog/domains']) {
      const from = getInstalledPath('agents', directory);
      if (existsSync(from)) cpSync(from, join(this.root, 'agents', directory), { recursive: true, filter });
    }
    this.files.set(`agents/${id}/optimizations/acceptance/basic.yaml`, createAcceptanceDocument('basic'));
    const directory = getInstalledPath('agents', id, 'optimizations/profiles');
    const profiles = (existsSync(directory) ? readdirSync(directory) : []).map((name) =>
      load(readFileSync(join(directory, name), 'utf8')),
    );
    return Object.fromEntries(profiles.map((profile) => [profile.metadata.id, profile]));
  }

  /** Takes `{ id, packageId, runtimeVersions, models, selection, contractId, input }`, all optional. */
  addProfile(options = {}) {
    const profile = createProfileDocument({ id: `profile-${++this.#count}`, ...options });
    this.files.set(
      `agents/${profile.spec.agentRuntime.packageId}/optimizations/profiles/${profile.metadata.id}.yaml`,
      profile,
    );
    return profile;
  }

  /** A passing receipt and a supported entry. `profile` may be null. Other options go into the entry's spec. */
  admit(profile, { id = `entry-${++this.#count}`, identities, receipt: receiptSpec = {}, ...spec } = {}) {
    const { packageId, runtimeVersions } = profile?.spec.agentRuntime ?? {};
    identities ??= [
      createIdentity(profile?.spec.selection.modelIds[0], { packageId, runtimeVersion: runtimeVersions?.[0] }),
    ];
    const owner = identities[0].agentRuntime.packageId;
    const receipt = createReceiptDocument(`${id}.receipt`, identities, { packageId: owner, ...receiptSpec });
    const contexts = identities.map((identity) => ({ identity: structuredClone(identity) }));
    const entry = createEntryDocument(id, { packageId: owner, contexts, ...spec });
    this.#unpinned.push({ profile, receipt, entry });
    return { id, entry, receipt };
  }

  async write() {
    const pending = this.#unpinned.splice(0);
    this.#flush();
    if (pending.length > 0) {
      const { packages } = await compileCatalog({ root: this.root, evidenceOnly: true });
      for (const admission of pending) this.#pin(admission, packages);
      this.#flush();
    }
    return this.root;
  }

  async getProblems(options = {}) {
    return (await compileCatalog({ root: await this.write(), ...options })).diagnostics;
  }

  /** Takes the options of `buildCatalog`, and adds the opened `catalog` to its result. */
  async build(options = {}) {
    const built = await buildCatalog({ root: await this.write(), ...options });
    return { ...built, root: this.root, catalog: openVerifiedCatalog(built.directory, built.trust) };
  }

  #pin({ profile, receipt, entry }, packages) {
    const { packageId } = entry.spec;
    const compiled = packages.find(({ id }) => id === packageId);
    const { contractId, contractVersion } = profile?.spec.application ?? {};
    const contract = compiled?.record.contracts.find(
      ({ id, version }) => id === contractId && version === contractVersion,
    );
    const ref = profile?.spec.objective.acceptanceCriteriaRef ?? 'acceptance/basic.yaml';
    const createReference = (document) =>
      document && { id: document.metadata.id, digest: computeRecordDigest(document) };
    receipt.spec = {
      profile: createReference(profile),
      contract: contract ? { id: contract.id, version: contract.version, digest: contract.digest } : null,
      acceptance: { ref, digest: compiled?.acceptance.get(ref)?.digest },
      ...receipt.spec,
    };
    entry.spec.profile ??= createReference(profile);
    const pinned = createReference(receipt);
    for (const context of entry.spec.contexts) context.receipt ??= { ...pinned };
    this.files.set(`agents/${packageId}/optimizations/qualifications/${receipt.metadata.id}.yaml`, receipt);
    this.files.set(`agents/_catalog/support/${packageId}/${entry.metadata.id}.yaml`, entry);
  }

  #flush() {
    for (const path of this.#written.keys()) {
      if (!this.files.has(path) && this.#written.delete(path)) rmSync(join(this.root, path));
    }
    for (const [path, content] of this.files) {
      const text = serializeFile(path, content);
      if (this.#written.get(path) === text) continue;
      mkdirSync(dirname(join(this.root, path)), { recursive: true });
      writeFileSync(join(this.root, path), text);
      this.#written.set(path, text);
    }
  }
}

function serializeFile(path, content) {
  if (typeof content === 'string') return content;
  const json = JSON.stringify(content, null, 2);
  return path.endsWith('.json') ? json : dump(JSON.parse(json), { lineWidth: -1 });
}

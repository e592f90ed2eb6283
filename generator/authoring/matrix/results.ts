import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { MatrixCell, MatrixResultsV1, MatrixVariant } from '../../../runtime/contract/generated/types.ts';
import validateResults from '../../../runtime/contract/generated/validators/matrix-results.js';
import { readDocument } from '../../../runtime/documents/read-document.ts';
import { replaceFile } from '../../../runtime/util/atomic-write.ts';
import { compareText } from '../../../runtime/util/text.ts';
import { getMatrixResultsFile } from '../../compile/servers.ts';
import { formatJsonFile } from '../../util/json.ts';

/** The stored results of one agent on one server. Each change is written at once, so that an interrupted run can resume. */
export class ResultsFile {
  readonly #root: string;
  readonly #emptyDocument: MatrixResultsV1;
  readonly #file: string;

  constructor(root: string, packageId: string, serverId: string) {
    this.#root = root;
    this.#emptyDocument = {
      apiVersion: 'modelfit/v1',
      kind: 'MatrixResults',
      spec: { packageId, serverId, cells: [] },
    };
    this.#file = getMatrixResultsFile(this.#emptyDocument);
  }

  findResult(configuration: string, variant: MatrixVariant): MatrixCell | undefined {
    return this.#readResults().find((result) => result.configuration === configuration && result.variant === variant);
  }

  /** Stores `result` in place of the one with its configuration and variant. */
  saveResult(result: MatrixCell): void {
    const getKey = ({ configuration, variant }: MatrixCell): string => `${configuration} ${variant}`;
    const otherResults = this.#readResults().filter((other) => getKey(other) !== getKey(result));
    const cells = [...otherResults, result].sort((a, b) => compareText(getKey(a), getKey(b)));
    const document = { ...this.#emptyDocument, spec: { ...this.#emptyDocument.spec, cells } };
    replaceFile(join(this.#root, this.#file), formatJsonFile(document), { displayPath: this.#file });
  }

  #readResults(): MatrixCell[] {
    const path = join(this.#root, this.#file);
    return existsSync(path) ? readDocument(path, validateResults, this.#file).spec.cells : [];
  }
}

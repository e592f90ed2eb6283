// Text enters the document only through these functions and `textContent`, so it is never parsed as HTML.
import type { EvidenceKind } from '../evidence.ts';
import type { MatrixItem } from '../matrix.ts';

/** In the order in which a cell lists them. */
export const STATUS_LABELS: Readonly<Record<MatrixItem['status'], string>> = {
  supported: 'Known fix',
  unfixed: 'No known fix',
  works: 'Works',
  candidate: 'Candidate',
  'qualification-only': 'Qualification only',
  expired: 'Expired',
  superseded: 'Superseded',
  revoked: 'Revoked',
  unqualified: 'Unqualified',
};

export const EVIDENCE_TEXTS: Readonly<Record<EvidenceKind, { readonly label: string; readonly meaning: string }>> = {
  'real-model': { label: 'Real model', meaning: 'A real server and model ran the scenarios.' },
  'scripted-replies': {
    label: 'Scripted replies',
    meaning: 'A real server judged the requests. No model was tested.',
  },
  replay: { label: 'Replay', meaning: 'A script imitated the server. No real route was tested.' },
};

export function getElement<Kind extends HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Creates a `tag` element with `properties`. A string among `children` becomes a text node. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== undefined));
  return element;
}

/** Creates the label of an item's status, which names the matrix variants if `variants` is given. */
export function createStatusLabel({ status, variants }: Pick<MatrixItem, 'status' | 'variants'>): HTMLElement {
  const qualifier = variants && createElement('small', {}, ` with ${variants.join(' and ')}`);
  return createElement('span', { className: `status ${status}` }, STATUS_LABELS[status], qualifier);
}

export function createEvidenceBadge(kind: EvidenceKind): HTMLElement {
  return createElement('span', { className: `evidence ${kind}` }, EVIDENCE_TEXTS[kind].label);
}

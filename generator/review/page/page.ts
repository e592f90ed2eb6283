import type { EvidenceKind } from '../evidence.ts';
import type { MatrixItem, MatrixRow, ProfileDescription, SupportMatrix } from '../matrix.ts';
import { createItemSection } from './details.ts';
import {
  createElement,
  createEvidenceBadge,
  createStatusLabel,
  EVIDENCE_TEXTS,
  getElement,
  STATUS_LABELS,
} from './elements.ts';
import { enableArrowKeys, setTabStop } from './keyboard.ts';
import { type SearchResult, searchTexts } from './search.ts';

const PAGE_SIZE = 200;
const STATUS_ORDER = Object.keys(STATUS_LABELS);

/** The part of the matrix that passes the filters. */
interface MatrixView extends Pick<SupportMatrix, 'rows'> {
  /** Absent if there is no query. */
  readonly searchResult?: SearchResult;
}

const matrix = JSON.parse(getElement('data').textContent ?? '') as SupportMatrix;
const filters = {
  query: getElement<HTMLInputElement>('query'),
  agent: getElement<HTMLSelectElement>('agent'),
  server: getElement<HTMLSelectElement>('server'),
  model: getElement<HTMLInputElement>('model'),
  status: getElement<HTMLSelectElement>('status'),
  evidence: getElement<HTMLSelectElement>('evidence'),
};
const tableBody = getElement<HTMLTableSectionElement>('rows');
const dialog = getElement<HTMLDialogElement>('details');
let view: MatrixView;
let visibleAgents: SupportMatrix['agents'];

function findProfile({ agentId, profileId }: MatrixItem): ProfileDescription | undefined {
  return matrix.profiles[`${agentId}/${profileId}`];
}

/** Returns the texts that the search reads, in the order in which a cell prefers to show them. */
function listSearchTexts(item: MatrixItem): string[] {
  const profile = findProfile(item);
  const failures = item.status === 'unfixed' ? item.failures.toReversed() : item.failures;
  return [
    ...failures.map(({ message }) => message),
    profile?.objective,
    ...failures.map(({ reason }) => reason),
    ...(item.settings ?? profile?.settings ?? []),
    item.profileId,
  ].filter((text) => text !== undefined);
}

/** Returns `rows` with only the items that satisfy `predicate`, and without the rows that have none left. */
function filterItems(rows: readonly MatrixRow[], predicate: (item: MatrixItem) => boolean): MatrixRow[] {
  return rows.map((row) => ({ ...row, items: row.items.filter(predicate) })).filter(({ items }) => items.length > 0);
}

/** Returns the rows that pass every filter except the query. */
function selectRows(): MatrixRow[] {
  const modelQuery = filters.model.value.trim().toLowerCase();
  const isSelected = ({ value }: HTMLSelectElement, actual?: string): boolean => value === '' || value === actual;
  const rows = matrix.rows.filter(
    ({ server, model, configuration = '' }) =>
      isSelected(filters.server, server) && `${model} ${configuration}`.toLowerCase().includes(modelQuery),
  );
  return filterItems(
    rows,
    ({ agentId, status, evidence }) =>
      isSelected(filters.agent, agentId) &&
      isSelected(filters.status, status) &&
      isSelected(filters.evidence, evidence),
  );
}

/** Searches the selected rows only, so that a closer match for another agent or server does not hide theirs. */
function searchRows(rows: readonly MatrixRow[], query: string): MatrixView {
  if (query === '') return { rows };
  const searchResult = searchTexts(
    rows.flatMap(({ items }) => items.flatMap(listSearchTexts)),
    query,
  );
  const getScore = (item: MatrixItem): number =>
    Math.max(0, ...listSearchTexts(item).map((text) => searchResult.scores.get(text) ?? 0));
  const scoredRows = filterItems(rows, (item) => getScore(item) > 0).map((row) => ({
    ...row,
    score: Math.max(...row.items.map(getScore)),
  }));
  return { rows: scoredRows.sort((left, right) => right.score - left.score), searchResult };
}

function applyFilters(): void {
  view = searchRows(selectRows(), filters.query.value.trim());
  const agentIds = new Set(view.rows.flatMap(({ items }) => items.map(({ agentId }) => agentId)));
  visibleAgents = matrix.agents.filter(({ id }) => agentIds.has(id));
  const headings = ['Model and server', ...visibleAgents.map(({ name }) => name)];
  getElement('head').replaceChildren(...headings.map((heading) => createElement('th', { scope: 'col' }, heading)));
  getElement('matrix').style.setProperty('--agent-count', String(visibleAgents.length));
  getElement('matrix').hidden = view.rows.length === 0;
  getElement('empty').hidden = view.rows.length > 0;
  tableBody.replaceChildren();
  showNextPage();
}

/** Appends the next `PAGE_SIZE` rows of the view. Returns the first new cell, which becomes the table's tab stop. */
function showNextPage(): HTMLElement | undefined {
  const { rows, searchResult } = view;
  const addedRows = rows.slice(tableBody.rows.length, tableBody.rows.length + PAGE_SIZE).map(createRow);
  tableBody.append(...addedRows);
  const prefix = searchResult?.isExact === false && rows.length > 0 ? 'No exact match; these are similar. ' : '';
  getElement('count').textContent = `${prefix}Showing ${tableBody.rows.length} of ${rows.length} rows`;
  getElement('more').hidden = tableBody.rows.length === rows.length;
  const firstButton = addedRows[0]?.querySelector('button') ?? undefined;
  if (firstButton) setTabStop(tableBody, firstButton);
  return firstButton;
}

function createRow({ model, server, configuration, items }: MatrixRow): HTMLElement {
  const location = [server, configuration].filter(Boolean).join(': ');
  const cells = visibleAgents.map(({ id, name }) =>
    createCell(
      `${name} with ${model} (${location})`,
      items
        .filter(({ agentId }) => agentId === id)
        .sort((left, right) => STATUS_ORDER.indexOf(left.status) - STATUS_ORDER.indexOf(right.status)),
    ),
  );
  const heading = [createElement('code', {}, model), createElement('small', {}, location)];
  return createElement('tr', {}, createElement('th', { scope: 'row' }, ...heading), ...cells);
}

/** Creates the cell that summarizes `items`, and opens their details under `title`. */
function createCell(title: string, items: readonly MatrixItem[]): HTMLElement {
  if (items.length === 0) return createElement('td', { className: 'absent' }, '–');
  const statusLabels = [...Map.groupBy(items, ({ status }) => status)].map(([status, [item]]) =>
    createStatusLabel({ status, variants: item?.variants?.length === 1 ? item.variants : undefined }),
  );
  const texts = items.flatMap(listSearchTexts);
  const excerpt = texts.find((text) => view.searchResult?.scores.has(text)) ?? texts[0];
  const button = createElement(
    'button',
    { type: 'button', className: 'cell', tabIndex: -1, ariaHasPopup: 'dialog' },
    ...statusLabels,
    excerpt && createElement('span', { className: 'excerpt' }, excerpt),
    ...[...new Set(items.flatMap(({ evidence }) => evidence ?? []))].map(createEvidenceBadge),
  );
  button.addEventListener('click', () => {
    getElement('title').textContent = title;
    getElement('items').replaceChildren(...items.map((item) => createItemSection(item, findProfile(item))));
    dialog.showModal();
  });
  return createElement('td', {}, button);
}

function addFilterOptions(): void {
  for (const { id, name } of matrix.agents) filters.agent.add(new Option(name, id));
  for (const server of new Set(matrix.rows.map(({ server }) => server))) filters.server.add(new Option(server, server));
  for (const [status, label] of Object.entries(STATUS_LABELS)) filters.status.add(new Option(label, status));
  for (const [kind, { label, meaning }] of Object.entries(EVIDENCE_TEXTS)) {
    filters.evidence.add(new Option(label, kind));
    getElement('legend').append(createElement('li', {}, createEvidenceBadge(kind as EvidenceKind), ` ${meaning}`));
  }
}

addFilterOptions();
enableArrowKeys(tableBody);
for (const control of Object.values(filters)) control.addEventListener('input', applyFilters);
getElement('more').addEventListener('click', () => showNextPage()?.focus());
getElement('close').addEventListener('click', () => dialog.close());
applyFilters();

import type { ContextTotals, TrialTotals } from '../evidence.ts';
import type { Failure, MatrixItem, ProfileDescription } from '../matrix.ts';
import { createElement, createEvidenceBadge, createStatusLabel, EVIDENCE_TEXTS } from './elements.ts';

type Content = Node | string | undefined;

/** Creates the section of the details dialog for `item`, whose profile, if it has one, is `profile`. */
export function createItemSection(item: MatrixItem, profile: ProfileDescription | undefined): HTMLElement {
  const { status, evidence, totals, failures } = item;
  const fields: Record<string, Content[]> = {
    Failure: failures.flatMap((failure, index) =>
      createFailure(failure, status === 'unfixed' && index < failures.length - 1),
    ),
    Objective: [profile?.objective],
    Settings: [createSettingList(item.settings ?? profile?.settings)],
    'Settings tried': [createSettingList(item.triedSettings)],
    Command: item.command ? [createCommand(item.command), describeCommand(item)] : [],
    Trials: [totals && createTotalsTable(totals)],
    Evidence: evidence ? [createEvidenceBadge(evidence), ` ${EVIDENCE_TEXTS[evidence].meaning}`] : ['none'],
    Limitations: [item.limitations],
    Observed: [item.observedAt],
    Valid: [item.validity],
    Profile: [item.profileId],
    'Removal condition': [profile?.removalCondition],
    Receipt: [item.receiptId],
    Route: [item.route],
  };
  const entries = Object.entries(fields)
    .filter(([, contents]) => contents.some(Boolean))
    .flatMap(([term, contents]) => [createElement('dt', {}, term), createElement('dd', {}, ...contents)]);
  const heading = createElement('h3', {}, createStatusLabel(item));
  return createElement('section', {}, heading, createElement('dl', {}, ...entries));
}

/** `wasFixed` marks a failure that a setting fixed before the search reached one that nothing fixes. */
function createFailure({ reason, message }: Failure, wasFixed: boolean): Content[] {
  return [
    createElement('p', {}, reason, wasFixed ? ' (fixed, which exposed the next failure)' : undefined),
    message && createElement('samp', {}, message),
  ];
}

function createSettingList(settings: readonly string[] = []): HTMLElement | undefined {
  const listItems = settings.map((setting) => createElement('li', {}, createElement('code', {}, setting)));
  return listItems.length > 0 ? createElement('ul', {}, ...listItems) : undefined;
}

function createCommand(command: string): HTMLElement {
  const code = createElement('code', {}, command);
  const button = createElement('button', { type: 'button', ariaLive: 'polite' }, 'Copy');
  button.addEventListener('click', async () => {
    // A page served over plain HTTP has no clipboard, so the selection lets the user copy it.
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard?.writeText(command);
    button.textContent = navigator.clipboard ? 'Copied' : 'Selected';
  });
  return createElement('div', { className: 'command' }, code, button);
}

function describeCommand({ status, evidence }: MatrixItem): string {
  return status === 'supported' && evidence !== 'replay'
    ? 'Checks your route, shows the change to your config, and asks before it applies it.'
    : 'These settings are not admitted for your route. The command finds and proves those that it needs, then asks.';
}

function createTotalsTable({ before, after }: ContextTotals): HTMLElement {
  const createRow = (label: string, { passed, failed, unavailable }: TrialTotals): HTMLElement =>
    createElement(
      'tr',
      {},
      createElement('th', { scope: 'row' }, label),
      ...[passed, failed, unavailable].map((count) => createElement('td', {}, String(count))),
    );
  const columns = ['Passed', 'Failed', 'Unavailable'].map((label) => createElement('th', { scope: 'col' }, label));
  return createElement(
    'table',
    {},
    createElement('tr', {}, createElement('td', {}), ...columns),
    before && createRow('Before', before),
    createRow(before ? 'After' : 'Total', after),
  );
}

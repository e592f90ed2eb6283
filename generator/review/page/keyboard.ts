// The matrix is one tab stop, so that Tab reaches what follows it without passing through every cell.

const STEP_BY_KEY: Readonly<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -1, ArrowRight: 1 };

/** Makes `button` the only button in `tableBody` that the Tab key reaches. */
export function setTabStop(tableBody: HTMLElement, button: HTMLElement): void {
  tableBody.querySelector('[tabindex="0"]')?.setAttribute('tabindex', '-1');
  button.tabIndex = 0;
}

/** Moves the focus between the buttons of `tableBody`: up and down within a column, left and right in reading order. */
export function enableArrowKeys(tableBody: HTMLElement): void {
  tableBody.addEventListener('focusin', ({ target }) => setTabStop(tableBody, target as HTMLElement));
  tableBody.addEventListener('keydown', (event) => {
    const step = STEP_BY_KEY[event.key];
    if (step === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    const button = event.target as HTMLElement;
    const isVertical = event.key === 'ArrowUp' || event.key === 'ArrowDown';
    const selector = isVertical ? `td:nth-of-type(${button.closest('td')?.cellIndex}) button` : 'button';
    const buttons = [...tableBody.querySelectorAll<HTMLElement>(selector)];
    buttons[buttons.indexOf(button) + step]?.focus();
  });
}

import { createLogUpdate } from 'log-update';
import { escapeLines } from '../../runtime/util/text.ts';
import type { ProgressListener } from '../qualify/progress.ts';

const REFRESH_MS = 1000;

export interface ProgressDisplay extends Disposable {
  readonly report: ProgressListener;
}

interface RunningTask {
  readonly startTime: number;
  text: string;
}

/**
 * Opens a progress display on `stream`. A terminal shows one line for each running task, with its elapsed time, below
 * the finished ones. Any other stream gets one plain line for each report. Dispose of it before printing or prompting.
 */
export function openProgressDisplay(stream: NodeJS.WriteStream = process.stderr): ProgressDisplay {
  const tasks = new Map<string, RunningTask>();
  const liveRegion = stream.isTTY && process.env.TERM !== 'dumb' && createLogUpdate(stream, { showCursor: true });

  function render(): void {
    if (!liveRegion) return;
    const lines = [...tasks].map(([name, task]) => formatTask(name, task));
    if (lines.length > 0) liveRegion(escapeLines(lines.join('\n')));
    else liveRegion.clear();
  }

  function printLine(text: string): void {
    if (liveRegion) liveRegion.persist(escapeLines(text));
    else stream.write(`${escapeLines(text)}\n`);
  }

  const timer = setInterval(render, REFRESH_MS).unref();
  return {
    report(text, update): void {
      if (update) {
        const task = Object.assign(tasks.getOrInsert(update.task, { startTime: performance.now(), text }), { text });
        if (update.done) tasks.delete(update.task);
        if (update.done || !liveRegion) printLine(formatTask(update.task, task));
      } else printLine(text);
      render();
    },
    [Symbol.dispose](): void {
      clearInterval(timer);
      tasks.clear();
      render();
    },
  };
}

function formatTask(name: string, { text, startTime }: RunningTask): string {
  const elapsedSeconds = Math.floor((performance.now() - startTime) / 1000);
  return `${name}: ${text}${elapsedSeconds > 0 ? ` (${elapsedSeconds} s)` : ''}`;
}

/** Makes a progress text the state of a running task. */
export interface TaskUpdate {
  /** The name of the task, unique among those that are running. */
  readonly task: string;
  readonly done?: boolean;
}

/** Receives one line of progress. Without `update`, the line is a notice that belongs to no task. */
export type ProgressListener = (text: string, update?: TaskUpdate) => void;

/** Returns a listener that passes progress to `listener`, with `label` before each task name and each notice. */
export function prefixProgress(listener: ProgressListener, label: string): ProgressListener {
  return (text, update) =>
    update ? listener(text, { ...update, task: `${label}, ${update.task}` }) : listener(`${label}: ${text}`);
}

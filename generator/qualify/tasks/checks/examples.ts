/** An example invocation. Only its arguments are used: the program is always the Domain Profile's entry file. */
export interface Example {
  readonly args: readonly string[];
  readonly output: string;
}

/** An example GET request. Without `status`, any 2xx status matches. Without `body`, any body does. */
export interface HttpExample {
  readonly path: string;
  readonly status?: number;
  readonly body?: string;
}

const HTTP_EXAMPLE =
  /`GET (\/[^\s`]*)`\s+(?:(?:should|must)\s+)?returns?(?:\s+(?:status\s+)?([1-5]\d\d)\b(?:\s+(?:with|and))?)?(?:\s+`([^`]*)`)?/g;
const GOAL_EXAMPLE = /`([^`]+)`\s+(?:(?:should|must)\s+)?(?:prints?|outputs?)\s+`([^`]*)`/g;
const WORD_PATTERN = /"([^"]*)"|'([^']*)'|(\S+)/g;
const SHELL_SYNTAX = /^(?:\||\d?>|<|&&|;)|\$/;

/** Returns the interpreter for the file `entry`, by its extension. */
export function getInterpreter(entry: string): 'python3' | 'node' {
  return entry.endsWith('.py') ? 'python3' : 'node';
}

/** Returns the examples of `entry` in `goal`, from sentences such as: `main.py Ada` prints `Hello, Ada!` */
export function parseGoalExamples(goal: string, entry: string): Example[] {
  return [...goal.matchAll(GOAL_EXAMPLE)].flatMap(([, command = '', output = '']) =>
    parseExample(command, output, entry),
  );
}

/** Returns the example requests in `goal`, from sentences such as: `GET /missing` returns 404 with `Not found` */
export function parseHttpExamples(goal: string): HttpExample[] {
  return [...goal.matchAll(HTTP_EXAMPLE)]
    .filter(([, , status, body]) => status !== undefined || body !== undefined)
    .map(([, path = '', status, body]) => ({
      path,
      status: status === undefined ? undefined : Number(status),
      body: body && normalizeOutput(body),
    }));
}

/** Returns the examples of `entry` in the Markdown `text`: a `$ command` line, then output up to a prompt or fence. */
export function parseDocumentedExamples(text: string, entry: string): Example[] {
  return text
    .split(/^[ \t]*\$ /m)
    .slice(1)
    .flatMap((session) => {
      const [command = '', ...lines] = (session.split(/^[ \t]*(?:```|~~~)/m)[0] ?? '').split('\n');
      return parseExample(command, lines.join('\n'), entry);
    });
}

/** Trims `output` and each of its lines, so that line endings and indentation do not affect a comparison. */
export function normalizeOutput(output: string): string {
  return output
    .trim()
    .split('\n')
    .map((line) => line.trim())
    .join('\n');
}

function parseExample(command: string, output: string, entry: string): Example[] {
  const words = [...command.matchAll(WORD_PATTERN)];
  if (words.some(([, , , bare]) => SHELL_SYNTAX.test(bare ?? ''))) return [];
  const values = words.map(([, double, single, bare]) => double ?? single ?? bare ?? '');
  const [file, ...args] = /^(?:python3?|node)$/.test(values[0] ?? '') ? values.slice(1) : values;
  return file === entry || file === `./${entry}` ? [{ args, output: normalizeOutput(output) }] : [];
}

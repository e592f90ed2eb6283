import { isMapping } from '../../runtime/util/data.ts';

/** The fields whose text is a name from the API's vocabulary, and so holds nothing of a prompt. */
const NAME_FIELD_PATTERN = /^(model|role|type|name|required|format|tool_choice|(\w+_)?(effort|id))$/;

/** Returns `value`, part of a request, with each free text replaced by its length, so that it can be published. */
export function getRequestShape(value: unknown, field: string = ''): unknown {
  if (Array.isArray(value)) return value.map((item) => getRequestShape(item, field));
  if (isMapping(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, getRequestShape(child, key)]));
  }
  if (typeof value !== 'string' || value === '' || NAME_FIELD_PATTERN.test(field)) return value;
  return `<${value.length} characters>`;
}

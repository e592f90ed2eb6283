import type { Remedy, RequestBody } from 'modelfit/package';
import { transformRequest } from './request-transforms.ts';

const REASONING_EFFORTS = ['high', 'medium', 'low'];

/** Lists the other common values of the reasoning effort that `request` has. */
export function listEffortRemedies(request: RequestBody): Remedy[] {
  const effortsByPath = {
    reasoning_effort: request.reasoning_effort,
    'reasoning.effort': Object(request.reasoning).effort,
  };
  return Object.entries(effortsByPath).flatMap(([path, actual]) =>
    REASONING_EFFORTS.filter((effort) => actual && effort !== actual).map((effort) => createFieldRemedy(path, effort)),
  );
}

function createFieldRemedy(path: string, value: unknown): Remedy {
  const transforms = { setFields: { [path]: value } };
  return { input: { request: transforms }, loss: 1, transformRequest: (body) => transformRequest(body, transforms) };
}

import { describe, expect, test } from 'vitest';
import harness from '../../agents/deepseek-harness/helper/route.ts';
import hermes from '../../agents/hermes/helper/route.ts';
import deepagents from '../../agents/langchain-deepagents-code/helper/route.ts';
import opencode from '../../agents/opencode/helper/route.ts';
import pi from '../../agents/pi/helper/route.ts';
import { callHelper, identifyWith, MODEL, URL_A, URL_B } from './call-helper.ts';

const ROUTE_HELPERS = { pi, 'langchain-deepagents-code': deepagents, hermes, 'deepseek-harness': harness, opencode };

describe.each(Object.entries(ROUTE_HELPERS))('%s', (_id, route) => {
  test.each(['openai-completions', 'openai-responses', 'anthropic-messages'])('identifies its own %s route', (api) => {
    const { after } = callHelper(route, { api, url: URL_A, baseUrl: URL_B });
    expect(identifyWith(route, after)).toMatchObject({ providerKey: 'inference', modelId: MODEL, api, baseUrl: URL_B });
  });

  test('identifies nothing in an empty home', () => {
    const { routes = [], ...facts } = identifyWith(route, {});
    expect([facts, routes]).toEqual([{}, []]);
  });

  test('refuses an API that the agent does not support', () => {
    expect(callHelper(route, { api: 'smoke-signals' })).toMatchObject({
      edits: [],
      refusal: expect.stringContaining('got smoke-signals'),
    });
  });
});

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { getInstalledPath } from '../../generator/util/installation.ts';
import { CODES_BY_AREA } from '../../runtime/contract/errors.ts';
import { openVerifiedCatalog } from '../../runtime/resolver/catalog.ts';
import checkParamsSchema from '../../schemas/domain-check-params.schema.json' with { type: 'json' };
import { runModelfit } from '../support/cli.ts';

const PAGES = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(getInstalledPath('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

it('docs/errors.md has a line for every code', async () => {
  const sections = Object.entries(CODES_BY_AREA).map(([area, codes]) => {
    const rows = Object.entries(codes).map(([code, meaning]) => `| \`${code}\` | ${meaning} |`);
    return [`## ${area}`, '', '| Code | Meaning |', '|---|---|', ...rows].join('\n');
  });
  const head = [
    '<!-- Made by `make goldens`. -->',
    '# Errors',
    '',
    'Exit 0 is success, 1 a refusal or a finding, and 2 wrong usage. With `--json`, an error is also printed as JSON.',
  ];
  await expect(`${[head.join('\n'), ...sections].join('\n\n')}\n`).toMatchFileSnapshot(
    getInstalledPath('docs/errors.md'),
  );
});

it('every link leads to a file, and to a heading if it has a fragment', () => {
  const readPage = (page) => readFileSync(getInstalledPath(page), 'utf8');
  const listAnchors = (page) =>
    readPage(page)
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replaceAll(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const brokenLinks = PAGES.flatMap((page) =>
    [...readPage(page).matchAll(/\]\(([^)#]*)#?([^)]*)/g)].flatMap(([link, target, fragment]) => {
      const path = target ? join(dirname(page), target) : page;
      const isValid = existsSync(getInstalledPath(path)) && (!fragment || listAnchors(path).includes(fragment));
      return isValid ? [] : `${page}: ${link}`;
    }),
  );
  expect(brokenLinks).toEqual([]);
});

it('docs/domain-profiles.md lists every registered check', () => {
  const page = readFileSync(getInstalledPath('docs/domain-profiles.md'), 'utf8');
  expect(Object.keys(checkParamsSchema.properties).filter((id) => !page.includes(`\`${id}\``))).toEqual([]);
});

it('the shipped catalog supports all six runtimes, and none of their models on a hosted endpoint', () => {
  const catalog = openVerifiedCatalog(getInstalledPath('dist-catalog'), getInstalledPath('.modelfit/trust.json'));
  const listed = runModelfit(['list', '--json', '--root', getInstalledPath()]).json();
  expect(new Set(listed.map(({ identity }) => identity.agentRuntime.packageId)).size).toBe(6);
  for (const { identity, profileId } of listed) {
    expect(catalog.resolve(identity).outcome).toBe(profileId ? 'profile' : 'no-profile');
    const { serving: _, server, ...route } = identity.inference;
    const url = catalog.policy.fixedEndpoints[route.operatorProviderId] ?? 'https://llm.example/v1';
    const hosted = { ...identity, inference: { ...route, endpoint: { url } } };
    // The profile of a server applies to no route that was not probed.
    const subject = (server ? undefined : profileId) ?? '--identity';
    expect(catalog.resolve(hosted)).toMatchObject({
      outcome: 'unqualified',
      qualifyCommand: expect.stringContaining(`qualify ${subject}`),
    });
  }
});

# A pull request runs its author's code, so this workflow has no secret and a read-only token.
name: catalog

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: make tool
      - name: Check the committed catalog against its sources
        run: |
          echo "::add-matcher::templates/repository/problem-matcher.json"
          node dist/cli/modelfit.mjs build --check
      - name: Publish the diff in the run's summary
        if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: node dist/cli/modelfit.mjs diff "$BASE" HEAD --format markdown >> "$GITHUB_STEP_SUMMARY"

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v3
      - name: Let bubblewrap make its namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run

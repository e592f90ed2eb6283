# A pull request runs its author's code, so this workflow has no secret and a read-only token.
# It uses the modelfit that this repository's package-lock.json pins.
name: catalog

on:
  pull_request:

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
      - run: npm ci --no-audit --no-fund
      - name: Check the committed catalog against its sources
        run: |
          echo "::add-matcher::node_modules/modelfit/templates/repository/problem-matcher.json"
          make check
      - name: Publish the diff in the run's summary
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: node_modules/.bin/modelfit diff "$BASE" HEAD --format markdown >> "$GITHUB_STEP_SUMMARY"

name: Performance

on:
  pull_request: # no `paths` filter, or a docs-only pull request would wait for ever
  merge_group:

permissions: {}

concurrency:
  group: performance-${{ github.ref }}
  cancel-in-progress: true

jobs:
  changes:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    outputs:
      code: ${{ steps.diff.outputs.code }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 2
          persist-credentials: false
      - id: diff
        run: |
          code=false
          git diff --quiet HEAD~1 HEAD -- ':!docs' ':!*.md' || code=true
          echo "code=$code" >> "$GITHUB_OUTPUT"

  # A fork's code waits for the merge queue, which it enters only after a review.
  measure:
    needs: changes
    if: >-
      github.event_name == 'merge_group' ||
      (needs.changes.outputs.code == 'true' && github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: self-hosted
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/run-bench@v1
        with:
          baseline: auto
          max-time: 50m

  # Make this job the required check. It always runs, since a skipped one would count as passed.
  performance:
    needs: [changes, measure]
    if: always()
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write
    steps:
      - if: needs.changes.result != 'success'
        run: exit 1
      - if: needs.measure.result != 'skipped'
        uses: ghbench/ghbench/actions/merge-metrics@v1
      - if: ${{ !cancelled() && needs.measure.result != 'skipped' }}
        uses: ghbench/ghbench/actions/compare@v1
        with:
          fail-on: regression

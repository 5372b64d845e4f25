name: Nightly benchmarks

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  measure:
    runs-on: self-hosted
    timeout-minutes: 240
    permissions:
      contents: write # the history's branch
      issues: write
      pull-requests: read # the accept label of merged pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: nightly
        uses: ghbench/ghbench@v1
        with:
          open-issue: true
      - if: ${{ !cancelled() && steps.nightly.outputs.suspect }}
        uses: ghbench/ghbench/actions/bisect@v1
        with:
          good: ${{ fromJSON(steps.nightly.outputs.suspect).good }}
          bad: ${{ fromJSON(steps.nightly.outputs.suspect).bad }}
          select: ${{ fromJSON(steps.nightly.outputs.suspect).select }}
          metric: ${{ fromJSON(steps.nightly.outputs.suspect).metric }}
          testbed: ${{ fromJSON(steps.nightly.outputs.suspect).testbed }}
          margin: ${{ fromJSON(steps.nightly.outputs.suspect).margin }}
          issue: ${{ steps.nightly.outputs.issue }}
          max-time: 2h

name: Nightly benchmarks

on:
  schedule:
    - cron: "0 0 * * *"
  workflow_dispatch:

permissions: {}

jobs:
  measure:
    runs-on: self-hosted
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        shard: [1/3, 2/3, 3/3]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/run-bench@v1
        with:
          shard: ${{ matrix.shard }}

  merge:
    needs: measure
    if: ${{ !cancelled() }} # a failed shard must not cost the others
    runs-on: ubuntu-latest
    permissions:
      contents: write # the history is kept on the ghbench-data branch
      pull-requests: read # the accept label of merged pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/merge-metrics@v1
      - uses: ghbench/ghbench/actions/compare@v1
        if: ${{ !cancelled() }}
      - uses: ghbench/ghbench/actions/publish-docs@v1
        if: ${{ !cancelled() }}

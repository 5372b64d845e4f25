name: Serving benchmarks

on:
  workflow_dispatch:
    inputs:
      select:
        description: The cases to measure, as in `concurrency=1,16`

permissions: {}

jobs:
  measure:
    runs-on: self-hosted # a login node, with the work folder on a shared file system
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/run-bench@v1
        with:
          select: ${{ inputs.select }}
      - uses: ghbench/ghbench/actions/plot@v1
        if: ${{ !cancelled() }}

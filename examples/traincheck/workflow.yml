name: Instrumentation overhead

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

jobs:
  measure:
    runs-on: self-hosted
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/setup-gpu-env@v1
        with:
          require-gpus: 0 # these workloads run on the CPU
          install: -r requirements.txt
      - uses: ghbench/ghbench/actions/run-bench@v1

  # A job of its own, so that the benchmarks never run beside a token that can write.
  publish:
    needs: measure
    if: ${{ !cancelled() }} # one failed workload must not cost the others
    runs-on: ubuntu-latest
    permissions:
      contents: write # the history, the docs commit and gh-pages
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/merge-metrics@v1
      - uses: ghbench/ghbench/actions/publish-docs@v1
        if: ${{ !cancelled() }}
        with:
          docs-dir: docs/benchmarks
          commit: true
          deploy: true
          metric: iteration_time_ratio
          x: task
          hue: method
          log: true
          title: Instrumentation overhead
          label: |
            iteration_time_ratio=Overhead
            systrace=settrace
            monkey-patch=mpatch

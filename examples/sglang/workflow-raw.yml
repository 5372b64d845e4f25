name: Nightly benchmarks, in sglang's own format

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
        include:
          - {partition: 0, model: toy-small}
          - {partition: 1, model: toy-large}
    env:
      MODEL: ${{ matrix.model }}
      PARTITION: ${{ matrix.partition }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: >-
          python3 generate.py "$MODEL" --partition "$PARTITION"
          --output "metrics-cpu-partition-$PARTITION.json"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: metrics-cpu-partition-${{ matrix.partition }}
          path: metrics-cpu-partition-${{ matrix.partition }}.json

  merge:
    needs: measure
    if: ${{ !cancelled() }} # a failed partition must not cost the others
    runs-on: ubuntu-latest
    steps:
      - uses: ghbench/ghbench/actions/merge-metrics@v1
        with:
          raw: true
          artifacts: metrics-*
          expect: 2
          output: consolidated-metrics-${{ github.run_id }}.json
          upload: false
      # Under the name that the dashboard looks for.
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: consolidated-metrics-${{ github.run_id }}
          path: consolidated-metrics-${{ github.run_id }}.json

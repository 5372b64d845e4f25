name: Benchmarks

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

jobs:
  benchmark:
    runs-on: self-hosted
    permissions:
      contents: write # the history is kept on the ghbench-data branch
      pull-requests: read # the accept label of merged pull requests
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench@v1

name: Serving benchmarks

on: pull_request

permissions: {}

jobs:
  benchmark:
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: self-hosted # with llama-server and hey on its PATH
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench@v1
        with:
          fail-on: regression
          max-time: 20m

# ghbench measures itself with its own actions, and deploys its manual with the dashboard.
name: Benchmarks

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

jobs:
  pull-request:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # for the comment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./
        with:
          fail-on: regression
          max-time: 15m
          record: false

  trunk:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: write # the history goes to ghbench-data, and the site to gh-pages
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ./actions/run-bench
      - uses: ./actions/publish-docs
        if: ${{ !cancelled() }}
        with:
          deploy: true

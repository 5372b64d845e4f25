name: Outputs across devices

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions: {}

jobs:
  reference:
    runs-on: self-hosted # add the label of your NVIDIA runners
    container:
      image: python:3.12 # zizmor: ignore[unpinned-images] your framework's image goes here
      options: --gpus all
      volumes: [/tmp/ghbench-leases:/tmp/ghbench-leases]
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/setup-gpu-env@v1
        with:
          install: -r requirements.txt
      - uses: ghbench/ghbench/actions/compare-outputs@v1
        with:
          mode: upload
          function: ops.py:run
          cases: cases.txt
          seed: 712

  candidate:
    needs: reference
    runs-on: self-hosted # add the label of the other vendor's runners
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/setup-gpu-env@v1
        with:
          install: -r requirements.txt
      - uses: ghbench/ghbench/actions/compare-outputs@v1
        with:
          mode: download
          function: ops.py:run
          cases: cases.txt
          seed: 712
          timeout: 10s

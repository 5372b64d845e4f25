name: Benchmarks on request

on:
  issue_comment: # zizmor: ignore[dangerous-triggers] the first job checks who is asking
    types: [created]
  workflow_dispatch:
    inputs:
      ref:
        description: The branch to try
        required: true
      select:
        description: The cases to measure, as in `llama-* tp=8`

permissions: {}

jobs:
  authorise:
    if: github.event_name == 'workflow_dispatch' || startsWith(github.event.comment.body, '/bench')
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: write # to react, and to answer a malformed request
    outputs:
      accepted: ${{ steps.request.outputs.accepted }}
      head-sha: ${{ steps.request.outputs.head-sha }}
      base-sha: ${{ steps.request.outputs.base-sha }}
      branch: ${{ steps.request.outputs.branch }}
      select: ${{ steps.request.outputs.select }}
      expect-faster: ${{ steps.request.outputs.expect-faster }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - id: request
        uses: ghbench/ghbench/actions/bench-request@v1
        with:
          suite: ghbench.yml
          ref: ${{ inputs.ref }}
          select: ${{ inputs.select }}

  # The only job that runs the proposed code. It has no secret, and its token cannot write.
  measure:
    needs: authorise
    if: needs.authorise.outputs.accepted == 'true'
    runs-on: self-hosted
    permissions:
      contents: read
    concurrency: # on this job, so that only an accepted request replaces an earlier one
      group: bench-${{ needs.authorise.outputs.branch }}
      cancel-in-progress: true
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ needs.authorise.outputs.head-sha }}
          persist-credentials: false
      - uses: ghbench/ghbench/actions/run-bench@v1
        with:
          suite-ref: ${{ github.sha }}
          baseline: ${{ needs.authorise.outputs.base-sha }}
          branch: ${{ needs.authorise.outputs.branch }}
          select: ${{ needs.authorise.outputs.select }}
          expect-faster: ${{ needs.authorise.outputs.expect-faster }}

  # It reads the artifact as data, and takes the commit and the branch from `authorise`.
  report:
    needs: [authorise, measure]
    if: ${{ !cancelled() && contains(fromJSON('["success", "failure"]'), needs.measure.result) }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # the run goes to the branch ghbench-data, and the site to gh-pages
      pull-requests: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: ghbench/ghbench/actions/merge-metrics@v1
        with:
          commit-sha: ${{ needs.authorise.outputs.head-sha }}
          branch: ${{ needs.authorise.outputs.branch }}
      - uses: ghbench/ghbench/actions/compare@v1
        if: ${{ !cancelled() }}
        with:
          expect-faster: ${{ needs.authorise.outputs.expect-faster }}
          site-url: https://${{ github.repository_owner }}.github.io/${{ github.event.repository.name }}/
      - uses: ghbench/ghbench/actions/publish-docs@v1
        if: ${{ !cancelled() }}
        with:
          trunk: false
          deploy: ${{ github.event_name == 'issue_comment' }}

name: ghbench bench-request
description: Turn `/bench` on a pull request, or a dispatch, into an authorised request for fixed commits.

inputs:
  # generated inputs: request
  token:
    description: The token for git and GitHub's API. It goes to no other host, and to no benchmark.
    default: ${{ github.token }}
  command:
    description: What a comment must start with.
    default: /bench
  ref:
    description: 'For a dispatch: the branch to try. By default, the one that it was run on.'
  select:
    description: 'For a dispatch: the selection, and perhaps `--expect-faster 10%`.'
  suite:
    description: The trusted suite file, to answer a selection that matches nothing.
  # end generated

outputs:
  accepted:
    description: Whether there is a request to measure, as true or false.
    value: ${{ steps.request.outputs.accepted }}
  head-sha:
    description: The commit to measure. Check out this, and never a branch.
    value: ${{ steps.request.outputs.head-sha }}
  base-sha:
    description: Its merge base, for `baseline`.
    value: ${{ steps.request.outputs.base-sha }}
  branch:
    description: The name of the measured branch.
    value: ${{ steps.request.outputs.branch }}
  select:
    description: The selection, a word on each line.
    value: ${{ steps.request.outputs.select }}
  expect-faster:
    description: The speed-up that was asked for, if any. Pass it to run-bench and to compare.
    value: ${{ steps.request.outputs.expect-faster }}
  pr:
    description: The pull request's number, if there is one.
    value: ${{ steps.request.outputs.pr }}

runs:
  using: composite
  steps:
    - id: request
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" request --from-action-inputs 2>&1
      env:
        # generated env: request
        GHBENCH_INPUT_TOKEN: ${{ inputs.token }}
        GHBENCH_INPUT_COMMAND: ${{ inputs.command }}
        GHBENCH_INPUT_REF: ${{ inputs.ref }}
        GHBENCH_INPUT_SELECT: ${{ inputs.select }}
        GHBENCH_INPUT_SUITE: ${{ inputs.suite }}
        # end generated

name: A stand-in for actions/checkout
description: Leaves one commit of the rig's remote in the workspace.
inputs:
  ref: {description: The commit.}
  persist-credentials: {description: Not used.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {REF: "${{ inputs.ref }}"}
      run: |
        git init --quiet --initial-branch=main
        git remote add origin "$RIG_REMOTE"
        git fetch --quiet --depth=1 origin "$REF"
        git checkout --quiet --detach FETCH_HEAD

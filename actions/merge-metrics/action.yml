name: ghbench merge-metrics
description: Download the shards of this workflow run and make one run of them.

inputs:
  artifacts:
    description: A glob for the artifacts to download. Nothing is downloaded if `files` or `input-dir` is given.
    default: ghbench-shard-*
  upload:
    description: Uploads the merged run as an artifact.
    default: "true"
  retention-days:
    description: How long the artifact is kept. By default, as long as the repository's settings say.
  # generated inputs: merge
  format:
    description: Forces a format instead of recognising it.
  benchmark:
    description: The benchmark's name, for a file that gives none.
  param:
    description: A param to add to every result. One per line.
  testbed:
    description: The hardware class, instead of what the file says.
  suite-name:
    description: The suite's name, for a file that gives none.
  metric:
    description: The metric's name, for a file that gives none.
  unit:
    description: The unit, for a file that gives none.
  better:
    description: The direction, for a file that gives none. One of `lower`, `higher`.
  skip-first:
    description: How many lines of numbers to drop.
    default: '0'
  reduce:
    description: The statistic to take, where a tool gives several. Each format has its own.
      One of `median`, `mean`, `min`, `max`, `sum`, `last`.
  param-column:
    description: A table's numeric column that is a param, and no metric, or `none`. One per
      line.
  decimal:
    description: The decimal mark, where a table leaves it open. One of `point`, `comma`.
  pattern:
    description: 'Reads any log: a regular expression whose named groups are columns.'
  field:
    description: 'Reads any JSON: a column, and its JMESPath expression. One per line.'
  rows:
    description: Where the entries are that `field` reads.
  files:
    description: Shards, or results files in any supported format. One per line.
  input-dir:
    description: A folder to search for shards. One per line.
  output:
    description: The merged run.
    default: ghbench-out/run.json
  run-id:
    description: A shard of another run is foreign. By default, the workflow run's id.
  commit-sha:
    description: A shard of another commit is foreign. By default, the commit of most shards.
  branch:
    description: By default, the branch that the shards name.
  expect:
    description: How many shards must arrive, or the names of the shards, files or folders.
      Shards of `--shard I/N` need none.
  allow-missing:
    description: Only warns of a shard that did not arrive.
    default: 'false'
  raw:
    description: Writes sglang's consolidated file, from its partition files.
    default: 'false'
  # end generated

outputs:
  run-file:
    description: The path of the merged run.
    value: ${{ steps.merge.outputs.run-file }}
  shards:
    description: How many shards it holds.
    value: ${{ steps.merge.outputs.shards }}
  complete:
    description: Whether every shard arrived and was accepted, as true or false.
    value: ${{ steps.merge.outputs.complete }}
  artifact-name:
    description: The name of the uploaded artifact.
    value: ${{ steps.merge.outputs.artifact-name }}-${{ strategy.job-index }}

runs:
  using: composite
  steps:
    # A new folder, since a self-hosted runner's workspace may hold an earlier job's shards.
    - id: downloads
      if: inputs.files == '' && inputs.input-dir == ''
      shell: bash
      run: echo "folder=$(mktemp -d "$RUNNER_TEMP/ghbench-shards.XXXXXX")" >> "$GITHUB_OUTPUT"
    - if: steps.downloads.outputs.folder
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ${{ inputs.artifacts }}
        path: ${{ steps.downloads.outputs.folder }}
    - id: merge
      if: ${{ !cancelled() }} # one artifact that fails to download must not cost the others
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" merge --from-action-inputs ${DOWNLOADS:+--input-dir "$DOWNLOADS"} 2>&1
      env:
        DOWNLOADS: ${{ steps.downloads.outputs.folder }}
        # generated env: merge
        GHBENCH_INPUT_FORMAT: ${{ inputs.format }}
        GHBENCH_INPUT_BENCHMARK: ${{ inputs.benchmark }}
        GHBENCH_INPUT_PARAM: ${{ inputs.param }}
        GHBENCH_INPUT_TESTBED: ${{ inputs.testbed }}
        GHBENCH_INPUT_SUITE_NAME: ${{ inputs.suite-name }}
        GHBENCH_INPUT_METRIC: ${{ inputs.metric }}
        GHBENCH_INPUT_UNIT: ${{ inputs.unit }}
        GHBENCH_INPUT_BETTER: ${{ inputs.better }}
        GHBENCH_INPUT_SKIP_FIRST: ${{ inputs.skip-first }}
        GHBENCH_INPUT_REDUCE: ${{ inputs.reduce }}
        GHBENCH_INPUT_PARAM_COLUMN: ${{ inputs.param-column }}
        GHBENCH_INPUT_DECIMAL: ${{ inputs.decimal }}
        GHBENCH_INPUT_PATTERN: ${{ inputs.pattern }}
        GHBENCH_INPUT_FIELD: ${{ inputs.field }}
        GHBENCH_INPUT_ROWS: ${{ inputs.rows }}
        GHBENCH_INPUT_FILES: ${{ inputs.files }}
        GHBENCH_INPUT_INPUT_DIR: ${{ inputs.input-dir }}
        GHBENCH_INPUT_OUTPUT: ${{ inputs.output }}
        GHBENCH_INPUT_RUN_ID: ${{ inputs.run-id }}
        GHBENCH_INPUT_COMMIT_SHA: ${{ inputs.commit-sha }}
        GHBENCH_INPUT_BRANCH: ${{ inputs.branch }}
        GHBENCH_INPUT_EXPECT: ${{ inputs.expect }}
        GHBENCH_INPUT_ALLOW_MISSING: ${{ inputs.allow-missing }}
        GHBENCH_INPUT_RAW: ${{ inputs.raw }}
        # end generated
    - if: always() && inputs.upload != 'false' && steps.merge.outputs.artifact-name
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.merge.outputs.artifact-name }}-${{ strategy.job-index }}
        path: ${{ steps.merge.outputs.run-file }}
        retention-days: ${{ inputs.retention-days }}

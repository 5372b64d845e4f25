name: ghbench plot
description: Draw a run, or the trends of a history.

inputs:
  upload:
    description: Uploads the plots as an artifact.
    default: "true"
  retention-days:
    description: How long the artifact is kept. By default, as long as the repository's settings say.
  # generated inputs: plot
  x:
    description: 'What goes along the x axis: a param, benchmark, testbed or suite, or another
      metric.'
  hue:
    description: 'What the colours stand for: a param, benchmark, testbed or suite.'
  metric:
    description: A metric to draw, or a glob. By default, all of them. One per line.
  kind:
    description: auto draws lines over a numeric param with three or more values, and otherwise
      bars. frontier is a serving run's throughput per user against its total. One of `auto`,
      `bars`, `lines`, `frontier`.
    default: auto
  log:
    description: Whether the value axis is logarithmic. By default it is where values lie far
      apart.
  reference-line:
    description: Draws a dashed line at this value, in s for times and B for sizes. Ratios get
      one at 1.
  title:
    description: The title, to which the measured commit is added.
  label:
    description: Renames a benchmark, metric, param or param value. Values are drawn in this
      order. One per line.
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
  token:
    description: The token for git and GitHub's API. It goes to no other host, and to no benchmark.
    default: ${{ github.token }}
  history:
    description: A directory that holds the history. Off GitHub, the default is .ghbench/history.
  history-branch:
    description: A git branch that holds the history. On GitHub, the default is ghbench-data.
  history-remote:
    description: The repository of that branch. By default, the checkout's origin.
  history-token:
    description: The token for that repository, where `token` cannot reach it.
  run-file:
    description: A run file, or any supported results file. By default, ghbench-out/run.json.
  output:
    description: A .png or .svg file for one sheet of all plots, or a folder for a file per
      plot.
    default: ghbench-out/figures
  image-format:
    description: The format of the files in a folder. One of `png`, `svg`.
    default: png
  commit-sha:
    description: The commit for the title, for a file that names none.
  trends:
    description: Draws the history's trends instead of a run. Naming a history and no run does
      too.
    default: 'false'
  last:
    description: How many of the newest runs a trend shows.
    default: '100'
  # end generated

outputs:
  files:
    description: The plots' paths, as a JSON list.
    value: ${{ steps.plot.outputs.files }}
  output:
    description: The file or folder that was drawn to.
    value: ${{ steps.plot.outputs.output }}

runs:
  using: composite
  steps:
    - id: plot
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" plot --from-action-inputs 2>&1
      env:
        # generated env: plot
        GHBENCH_INPUT_X: ${{ inputs.x }}
        GHBENCH_INPUT_HUE: ${{ inputs.hue }}
        GHBENCH_INPUT_METRIC: ${{ inputs.metric }}
        GHBENCH_INPUT_KIND: ${{ inputs.kind }}
        GHBENCH_INPUT_LOG: ${{ inputs.log }}
        GHBENCH_INPUT_REFERENCE_LINE: ${{ inputs.reference-line }}
        GHBENCH_INPUT_TITLE: ${{ inputs.title }}
        GHBENCH_INPUT_LABEL: ${{ inputs.label }}
        GHBENCH_INPUT_FORMAT: ${{ inputs.format }}
        GHBENCH_INPUT_BENCHMARK: ${{ inputs.benchmark }}
        GHBENCH_INPUT_PARAM: ${{ inputs.param }}
        GHBENCH_INPUT_TESTBED: ${{ inputs.testbed }}
        GHBENCH_INPUT_SUITE_NAME: ${{ inputs.suite-name }}
        GHBENCH_INPUT_TOKEN: ${{ inputs.token }}
        GHBENCH_INPUT_HISTORY: ${{ inputs.history }}
        GHBENCH_INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GHBENCH_INPUT_HISTORY_REMOTE: ${{ inputs.history-remote }}
        GHBENCH_INPUT_HISTORY_TOKEN: ${{ inputs.history-token }}
        GHBENCH_INPUT_RUN_FILE: ${{ inputs.run-file }}
        GHBENCH_INPUT_OUTPUT: ${{ inputs.output }}
        GHBENCH_INPUT_IMAGE_FORMAT: ${{ inputs.image-format }}
        GHBENCH_INPUT_COMMIT_SHA: ${{ inputs.commit-sha }}
        GHBENCH_INPUT_TRENDS: ${{ inputs.trends }}
        GHBENCH_INPUT_LAST: ${{ inputs.last }}
        # end generated
    - if: always() && inputs.upload != 'false' && steps.plot.outputs.artifact-name
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.plot.outputs.artifact-name }}-${{ strategy.job-index }}
        path: ${{ steps.plot.outputs.output }}
        retention-days: ${{ inputs.retention-days }}

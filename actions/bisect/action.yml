name: ghbench bisect
description: Find the commit that moved a series, and prove it with a paired run against its parent.

inputs:
  upload:
    description: Uploads the plot, the paired runs and their logs as an artifact.
    default: "true"
  # generated inputs: bisect
  good:
    description: A commit from before the change.
  bad:
    description: A later commit that has the change.
  gpus:
    description: How many idle GPUs to lease, or `all`.
  gpu-memory:
    description: What each must have free, as in `10GiB`.
  gpu-wait:
    description: How long to wait for a lease.
    default: 30m
  ignore-process:
    description: A glob for the name of a process that may share a GPU, such as Xorg. One per
      line.
  lease-dir:
    description: The folder that the host's jobs share leases in. By default, /tmp/ghbench-leases.
  select:
    description: Name globs and key=value filters, as in `llama-* tp=4,8 or bert-*`. By default,
      all. One per line.
  skip:
    description: A selection to leave out. One per line.
  suite:
    description: The suite file. By default, ghbench.yml.
  suite-ref:
    description: Reads the suite file from this trusted commit, and not from the tree.
  run:
    description: One command to measure, instead of a suite.
  results:
    description: 'Where that command leaves its results: a file, a glob or `stdout`. Without
      it, its wall time is measured.'
  benchmark:
    description: The name of that command's benchmark.
  set:
    description: Overrides one of the suite's `vars`. One per line.
  repeat:
    description: Launches to measure, for every case.
  warmup:
    description: Launches to discard first, for every case.
  timeout:
    description: The limit of one launch, for every case.
  slurm:
    description: Whether to measure in a Slurm allocation. By default, if the suite has the
      key `slurm`.
  container:
    description: Whether the suite's containers are used.
    default: 'true'
  max-time:
    description: Stops after this long. The next call goes on from there.
  testbed:
    description: The hardware class. By default, what the results say, else the GPU's model.
  tree:
    description: The checkout that is measured. By default, the one in the working folder.
  output:
    description: The folder for the plot, runs and logs.
    default: ghbench-out
  show-output:
    description: Prints all that the commands print. It is always in the log files.
    default: ${{ runner.debug == '1' }}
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
  over:
    description: Searches these values of one of the suite's `vars`, from good to bad, and no
      commits.
  metric:
    description: A metric, a glob, a series' name and metric, or an output's name. By default,
      the first gated series or output that is proven to differ.
  margin:
    description: In a paired run, a series is unchanged once a slowdown beyond this is ruled
      out.
    default: 5%
  issue:
    description: An issue or a pull request to answer on.
  json:
    description: Writes what was found there as JSON.
  # end generated

outputs:
  status:
    description: "`found`, `no_change` or `undecided`."
    value: ${{ steps.bisect.outputs.status }}
  culprits:
    description: The proven commits or values, with spaces between them.
    value: ${{ steps.bisect.outputs.culprits }}
  headline:
    description: The report's first line.
    value: ${{ steps.bisect.outputs.headline }}
  output:
    description: The folder that holds the plot, the paired runs and their logs.
    value: ${{ steps.bisect.outputs.output }}

runs:
  using: composite
  steps:
    - id: bisect
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" bisect --from-action-inputs 2>&1
      env:
        # generated env: bisect
        GHBENCH_INPUT_GOOD: ${{ inputs.good }}
        GHBENCH_INPUT_BAD: ${{ inputs.bad }}
        GHBENCH_INPUT_GPUS: ${{ inputs.gpus }}
        GHBENCH_INPUT_GPU_MEMORY: ${{ inputs.gpu-memory }}
        GHBENCH_INPUT_GPU_WAIT: ${{ inputs.gpu-wait }}
        GHBENCH_INPUT_IGNORE_PROCESS: ${{ inputs.ignore-process }}
        GHBENCH_INPUT_LEASE_DIR: ${{ inputs.lease-dir }}
        GHBENCH_INPUT_SELECT: ${{ inputs.select }}
        GHBENCH_INPUT_SKIP: ${{ inputs.skip }}
        GHBENCH_INPUT_SUITE: ${{ inputs.suite }}
        GHBENCH_INPUT_SUITE_REF: ${{ inputs.suite-ref }}
        GHBENCH_INPUT_RUN: ${{ inputs.run }}
        GHBENCH_INPUT_RESULTS: ${{ inputs.results }}
        GHBENCH_INPUT_BENCHMARK: ${{ inputs.benchmark }}
        GHBENCH_INPUT_SET: ${{ inputs.set }}
        GHBENCH_INPUT_REPEAT: ${{ inputs.repeat }}
        GHBENCH_INPUT_WARMUP: ${{ inputs.warmup }}
        GHBENCH_INPUT_TIMEOUT: ${{ inputs.timeout }}
        GHBENCH_INPUT_SLURM: ${{ inputs.slurm }}
        GHBENCH_INPUT_CONTAINER: ${{ inputs.container }}
        GHBENCH_INPUT_MAX_TIME: ${{ inputs.max-time }}
        GHBENCH_INPUT_TESTBED: ${{ inputs.testbed }}
        GHBENCH_INPUT_TREE: ${{ inputs.tree }}
        GHBENCH_INPUT_OUTPUT: ${{ inputs.output }}
        GHBENCH_INPUT_SHOW_OUTPUT: ${{ inputs.show-output }}
        GHBENCH_INPUT_TOKEN: ${{ inputs.token }}
        GHBENCH_INPUT_HISTORY: ${{ inputs.history }}
        GHBENCH_INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GHBENCH_INPUT_HISTORY_REMOTE: ${{ inputs.history-remote }}
        GHBENCH_INPUT_HISTORY_TOKEN: ${{ inputs.history-token }}
        GHBENCH_INPUT_OVER: ${{ inputs.over }}
        GHBENCH_INPUT_METRIC: ${{ inputs.metric }}
        GHBENCH_INPUT_MARGIN: ${{ inputs.margin }}
        GHBENCH_INPUT_ISSUE: ${{ inputs.issue }}
        GHBENCH_INPUT_JSON: ${{ inputs.json }}
        # end generated
    - if: always() && inputs.upload != 'false' && steps.bisect.outputs.artifact-name
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.bisect.outputs.artifact-name }}
        path: ${{ steps.bisect.outputs.output }}

name: ghbench rank
description: Race the values of variables or matrix keys on the same GPUs, and say which is best.

inputs:
  upload:
    description: Uploads the plot, the launches and their logs as an artifact.
    default: "true"
  # generated inputs: rank
  over:
    description: Values of one of the suite's `vars`, or of a matrix key. Several make a product.
      One per line.
  metric:
    description: The metric to rank by, or a glob. By default, the first that is gated.
  margin:
    description: Candidates within this of the best are tied.
    default: 5%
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
    description: It has no effect on a race.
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
    description: Ends the race after this long.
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
  json:
    description: Writes the rankings there as JSON.
  # end generated

outputs:
  best:
    description: The arguments that measure the best candidate, as in `--set batch=32`. Each ranking has a line.
    value: ${{ steps.rank.outputs.best }}
  headline:
    description: The report's first line.
    value: ${{ steps.rank.outputs.headline }}
  output:
    description: The folder that holds the plot, the launches and their logs.
    value: ${{ steps.rank.outputs.output }}

runs:
  using: composite
  steps:
    - id: rank
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" rank --from-action-inputs 2>&1
      env:
        # generated env: rank
        GHBENCH_INPUT_OVER: ${{ inputs.over }}
        GHBENCH_INPUT_METRIC: ${{ inputs.metric }}
        GHBENCH_INPUT_MARGIN: ${{ inputs.margin }}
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
        GHBENCH_INPUT_JSON: ${{ inputs.json }}
        # end generated
    - if: always() && inputs.upload != 'false' && steps.rank.outputs.artifact-name
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.rank.outputs.artifact-name }}
        path: ${{ steps.rank.outputs.output }}

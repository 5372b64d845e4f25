name: ghbench
description: Benchmark on self-hosted GPU runners, judge the result, record it and report, in one step.
author: ghbench
branding: {icon: activity, color: green}

inputs:
  upload:
    description: Uploads the run, its logs and the site as an artifact.
    default: "true"
  retention-days:
    description: How long the artifact is kept. By default, as long as the repository's settings say.
  # generated inputs: ci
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
    description: Stops measuring after this long, in time to upload what there is.
  shard:
    description: Measures the I-th of N parts of the plan.
  shard-name:
    description: By default it is made of the job, its matrix values, the suite and the selection.
  testbed:
    description: The hardware class. By default, what the results say, else the GPU's model.
  tree:
    description: The checkout that is measured. By default, the one in the working folder.
  branch:
    description: The measured branch, where git cannot tell.
  run-id:
    description: By default, the workflow run's id.
  output:
    description: The folder for run.json and the logs.
    default: ghbench-out
  show-output:
    description: Prints all that the commands print. It is always in the log files.
    default: ${{ runner.debug == '1' }}
  job-matrix:
    description: The job's matrix values as JSON, which set its shard apart.
    default: ${{ toJSON(matrix) }}
  baseline:
    description: A commit or a folder to measure too, launch by launch with this tree. `auto`
      is a pull request's base, on a push the branch's last measured commit, and otherwise the
      merge base with the default branch.
  margin:
    description: In a paired run, a series is unchanged once a slowdown beyond this is ruled
      out.
    default: 5%
  max-rounds:
    description: The most launches of a paired case, in rounds of four launches. By default
      20, and with `max-time` more while a series leans towards a slowdown.
  measure-on:
    description: Goes on after a proven regression, until every series is decided.
    default: 'false'
  paths:
    description: Whether a benchmark is skipped if the change touches none of its `paths`.
    default: 'true'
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
  default-branch:
    description: The branch whose runs are the baseline. By default, the repository's default
      branch.
  trunk:
    description: Whether the run counts towards the baseline. By default it does if it measured
      the default branch, without `set` and, off CI, without local changes.
  comment:
    description: Keeps one comment on the pull request up to date.
    default: 'true'
  comment-key:
    description: Keeps two jobs' comments apart. By default, there is one for each suite.
  site-url:
    description: The address of the deployed benchmarks page, for the comment to link to.
  accept-label:
    description: The label that accepts a pull request's regressions.
    default: accept-regression
  open-issue:
    description: Reports the default branch's new suspects in one issue.
    default: 'false'
  fail-on:
    description: What fails the job. Each level includes those before it. One of `never`, `error`,
      `regression`, `suspect`.
    default: error
  max-change:
    description: 'A budget for every gated series: the largest change for the worse that is
      allowed.'
  json:
    description: Writes the comparison there as JSON.
  markdown:
    description: Writes the report there as Markdown.
  expect-faster:
    description: Fails unless a series is proven better by this much, nothing has regressed,
      and no output differs. A paired run goes on until it can tell.
  pair:
    description: What a paired run pairs. suspects measures once, and pairs what history suspects.
      One of `all`, `suspects`.
    default: all
  record:
    description: 'Stores the run in the history, which takes `contents: write`.'
    default: 'true'
  # end generated

outputs:
  run-file:
    description: The path of the run file.
    value: ${{ steps.ci.outputs.run-file }}
  output:
    description: The folder that holds the run file and the logs.
    value: ${{ steps.ci.outputs.output }}
  artifact-name:
    description: The name of the uploaded artifact.
    value: ${{ steps.ci.outputs.artifact-name }}
  failed-cases:
    description: How many cases failed or were not run.
    value: ${{ steps.ci.outputs.failed-cases }}
  headline:
    description: The report's first line.
    value: ${{ steps.ci.outputs.headline }}
  passed:
    description: Whether the gate passed, as true or false.
    value: ${{ steps.ci.outputs.passed }}
  regressions:
    description: How many series regressed on paired, exact or budget evidence.
    value: ${{ steps.ci.outputs.regressions }}
  suspects:
    description: How many series regressed on history or repeats alone.
    value: ${{ steps.ci.outputs.suspects }}
  suspect:
    description: What the action `bisect` needs for trunk's largest new suspect, as JSON. It is empty if there is none.
    value: ${{ steps.ci.outputs.suspect }}
  issue:
    description: The number of the issue that `open-issue` wrote to.
    value: ${{ steps.ci.outputs.issue }}
  comment-url:
    description: The address of the comment, or of the issue.
    value: ${{ steps.ci.outputs.comment-url }}
  recorded:
    description: How many shards were added to the history.
    value: ${{ steps.ci.outputs.recorded }}
  site-dir:
    description: The folder of the built site.
    value: ${{ steps.ci.outputs.site-dir }}

runs:
  using: composite
  steps:
    - id: ci
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/bin/ghbench" ci --from-action-inputs 2>&1
      env:
        # generated env: ci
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
        GHBENCH_INPUT_SHARD: ${{ inputs.shard }}
        GHBENCH_INPUT_SHARD_NAME: ${{ inputs.shard-name }}
        GHBENCH_INPUT_TESTBED: ${{ inputs.testbed }}
        GHBENCH_INPUT_TREE: ${{ inputs.tree }}
        GHBENCH_INPUT_BRANCH: ${{ inputs.branch }}
        GHBENCH_INPUT_RUN_ID: ${{ inputs.run-id }}
        GHBENCH_INPUT_OUTPUT: ${{ inputs.output }}
        GHBENCH_INPUT_SHOW_OUTPUT: ${{ inputs.show-output }}
        GHBENCH_INPUT_JOB_MATRIX: ${{ inputs.job-matrix }}
        GHBENCH_INPUT_BASELINE: ${{ inputs.baseline }}
        GHBENCH_INPUT_MARGIN: ${{ inputs.margin }}
        GHBENCH_INPUT_MAX_ROUNDS: ${{ inputs.max-rounds }}
        GHBENCH_INPUT_MEASURE_ON: ${{ inputs.measure-on }}
        GHBENCH_INPUT_PATHS: ${{ inputs.paths }}
        GHBENCH_INPUT_TOKEN: ${{ inputs.token }}
        GHBENCH_INPUT_HISTORY: ${{ inputs.history }}
        GHBENCH_INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GHBENCH_INPUT_HISTORY_REMOTE: ${{ inputs.history-remote }}
        GHBENCH_INPUT_HISTORY_TOKEN: ${{ inputs.history-token }}
        GHBENCH_INPUT_DEFAULT_BRANCH: ${{ inputs.default-branch }}
        GHBENCH_INPUT_TRUNK: ${{ inputs.trunk }}
        GHBENCH_INPUT_COMMENT: ${{ inputs.comment }}
        GHBENCH_INPUT_COMMENT_KEY: ${{ inputs.comment-key }}
        GHBENCH_INPUT_SITE_URL: ${{ inputs.site-url }}
        GHBENCH_INPUT_ACCEPT_LABEL: ${{ inputs.accept-label }}
        GHBENCH_INPUT_OPEN_ISSUE: ${{ inputs.open-issue }}
        GHBENCH_INPUT_FAIL_ON: ${{ inputs.fail-on }}
        GHBENCH_INPUT_MAX_CHANGE: ${{ inputs.max-change }}
        GHBENCH_INPUT_JSON: ${{ inputs.json }}
        GHBENCH_INPUT_MARKDOWN: ${{ inputs.markdown }}
        GHBENCH_INPUT_EXPECT_FASTER: ${{ inputs.expect-faster }}
        GHBENCH_INPUT_PAIR: ${{ inputs.pair }}
        GHBENCH_INPUT_RECORD: ${{ inputs.record }}
        # end generated
    - if: always() && inputs.upload != 'false' && steps.ci.outputs.artifact-name
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.ci.outputs.artifact-name }}
        path: |
          ${{ steps.ci.outputs.output }}/run.json
          ${{ steps.ci.outputs.output }}/logs
          ${{ steps.ci.outputs.output }}/site
        retention-days: ${{ inputs.retention-days }}

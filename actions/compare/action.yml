name: ghbench compare
description: Compare a run with its baseline, report the verdict and gate the job.

inputs:
  # generated inputs: compare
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
  run-file:
    description: A run file, a results file in any supported format, or a stored run's commit
      or id.
    default: ghbench-out/run.json
  baseline:
    description: 'Another run to compare with: a file, or the commit or id of a stored run.'
  baseline-testbed:
    description: Compares every testbed with the baseline's values on this one.
  # end generated

outputs:
  headline:
    description: The report's first line.
    value: ${{ steps.compare.outputs.headline }}
  passed:
    description: Whether the gate passed, as true or false.
    value: ${{ steps.compare.outputs.passed }}
  regressions:
    description: How many series regressed on paired, exact or budget evidence.
    value: ${{ steps.compare.outputs.regressions }}
  suspects:
    description: How many series regressed on history or repeats alone.
    value: ${{ steps.compare.outputs.suspects }}
  suspect:
    description: What the action `bisect` needs for trunk's largest new suspect, as JSON. It is empty if there is none.
    value: ${{ steps.compare.outputs.suspect }}
  issue:
    description: The number of the issue that `open-issue` wrote to.
    value: ${{ steps.compare.outputs.issue }}
  comment-url:
    description: The address of the comment, or of the issue.
    value: ${{ steps.compare.outputs.comment-url }}

runs:
  using: composite
  steps:
    - id: compare
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" compare --from-action-inputs 2>&1
      env:
        # generated env: compare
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
        GHBENCH_INPUT_FORMAT: ${{ inputs.format }}
        GHBENCH_INPUT_BENCHMARK: ${{ inputs.benchmark }}
        GHBENCH_INPUT_PARAM: ${{ inputs.param }}
        GHBENCH_INPUT_TESTBED: ${{ inputs.testbed }}
        GHBENCH_INPUT_SUITE_NAME: ${{ inputs.suite-name }}
        GHBENCH_INPUT_RUN_FILE: ${{ inputs.run-file }}
        GHBENCH_INPUT_BASELINE: ${{ inputs.baseline }}
        GHBENCH_INPUT_BASELINE_TESTBED: ${{ inputs.baseline-testbed }}
        # end generated

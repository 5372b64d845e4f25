name: ghbench publish-docs
description: Store a run in the history, then write, commit and deploy the pages.

inputs:
  record:
    description: Stores `run-file` in the history first.
    default: "true"
  publish:
    description: Writes the pages. Without it, the run is only stored.
    default: "true"
  # generated inputs: record, publish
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
    description: Run files, or results files in any supported format. One per line.
    default: ghbench-out/run.json
  commit-sha:
    description: The commit, for a file that names none.
  branch:
    description: The branch, for a file that names none.
  run-date:
    description: When it was measured, for a file that does not say, as in 2026-02-01T03:00Z.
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
  site-dir:
    description: Where the built site goes. By default ghbench-out/site, but a MkDocs project
      is built only if this, `deploy` or `build-command` is given.
  docs-dir:
    description: Where the page, its plots and its CSV go. In a MkDocs project, the default
      is the folder `benchmarks` in its docs.
  standalone:
    description: Builds a site of its own, even in a MkDocs project.
    default: 'false'
  build-command:
    description: Builds a MkDocs project that needs its own plugins. It runs under bash beside
      mkdocs.yml, and must write the site to $GHBENCH_SITE_DIR.
  commit:
    description: Commits the page and its files to the branch that was measured.
    default: 'false'
  docs-branch:
    description: Commits to this branch instead.
  deploy:
    description: Pushes the built site to the branch that GitHub Pages serves.
    default: 'false'
  deploy-branch:
    description: The branch to deploy to.
    default: gh-pages
  deploy-dir:
    description: The folder on that branch to deploy to. By default, its root.
  publish-pr:
    description: Commits and deploys even for a pull request.
    default: 'false'
  # end generated

outputs:
  recorded:
    description: How many shards were added to the history.
    value: ${{ steps.record.outputs.recorded }}
  site-dir:
    description: The folder of the built site, for actions/upload-pages-artifact.
    value: ${{ steps.publish.outputs.site-dir }}
  docs-commit:
    description: The commit of the docs, if one was made.
    value: ${{ steps.publish.outputs.docs-commit }}
  deploy-commit:
    description: The commit of the deployed site, if one was made.
    value: ${{ steps.publish.outputs.deploy-commit }}

runs:
  using: composite
  steps:
    - id: record
      if: inputs.record != 'false'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" record --from-action-inputs 2>&1
      env:
        # generated env: record
        GHBENCH_INPUT_TOKEN: ${{ inputs.token }}
        GHBENCH_INPUT_HISTORY: ${{ inputs.history }}
        GHBENCH_INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GHBENCH_INPUT_HISTORY_REMOTE: ${{ inputs.history-remote }}
        GHBENCH_INPUT_HISTORY_TOKEN: ${{ inputs.history-token }}
        GHBENCH_INPUT_DEFAULT_BRANCH: ${{ inputs.default-branch }}
        GHBENCH_INPUT_TRUNK: ${{ inputs.trunk }}
        GHBENCH_INPUT_FORMAT: ${{ inputs.format }}
        GHBENCH_INPUT_BENCHMARK: ${{ inputs.benchmark }}
        GHBENCH_INPUT_PARAM: ${{ inputs.param }}
        GHBENCH_INPUT_TESTBED: ${{ inputs.testbed }}
        GHBENCH_INPUT_SUITE_NAME: ${{ inputs.suite-name }}
        GHBENCH_INPUT_RUN_FILE: ${{ inputs.run-file }}
        GHBENCH_INPUT_COMMIT_SHA: ${{ inputs.commit-sha }}
        GHBENCH_INPUT_BRANCH: ${{ inputs.branch }}
        GHBENCH_INPUT_RUN_DATE: ${{ inputs.run-date }}
        # end generated
    - id: publish
      if: inputs.publish != 'false'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" publish --from-action-inputs 2>&1
      env:
        # generated env: publish
        GHBENCH_INPUT_TOKEN: ${{ inputs.token }}
        GHBENCH_INPUT_HISTORY: ${{ inputs.history }}
        GHBENCH_INPUT_HISTORY_BRANCH: ${{ inputs.history-branch }}
        GHBENCH_INPUT_HISTORY_REMOTE: ${{ inputs.history-remote }}
        GHBENCH_INPUT_HISTORY_TOKEN: ${{ inputs.history-token }}
        GHBENCH_INPUT_X: ${{ inputs.x }}
        GHBENCH_INPUT_HUE: ${{ inputs.hue }}
        GHBENCH_INPUT_METRIC: ${{ inputs.metric }}
        GHBENCH_INPUT_KIND: ${{ inputs.kind }}
        GHBENCH_INPUT_LOG: ${{ inputs.log }}
        GHBENCH_INPUT_REFERENCE_LINE: ${{ inputs.reference-line }}
        GHBENCH_INPUT_TITLE: ${{ inputs.title }}
        GHBENCH_INPUT_LABEL: ${{ inputs.label }}
        GHBENCH_INPUT_RUN_FILE: ${{ inputs.run-file }}
        GHBENCH_INPUT_SITE_DIR: ${{ inputs.site-dir }}
        GHBENCH_INPUT_DOCS_DIR: ${{ inputs.docs-dir }}
        GHBENCH_INPUT_STANDALONE: ${{ inputs.standalone }}
        GHBENCH_INPUT_BUILD_COMMAND: ${{ inputs.build-command }}
        GHBENCH_INPUT_COMMIT: ${{ inputs.commit }}
        GHBENCH_INPUT_DOCS_BRANCH: ${{ inputs.docs-branch }}
        GHBENCH_INPUT_DEPLOY: ${{ inputs.deploy }}
        GHBENCH_INPUT_DEPLOY_BRANCH: ${{ inputs.deploy-branch }}
        GHBENCH_INPUT_DEPLOY_DIR: ${{ inputs.deploy-dir }}
        GHBENCH_INPUT_PUBLISH_PR: ${{ inputs.publish-pr }}
        # end generated

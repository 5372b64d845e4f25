name: ghbench compare-outputs
description: Record tensors on one device, and compare another device's with them.

inputs:
  mode:
    description: "`upload` records the reference. `download` records a candidate and compares it."
    required: true
  reference-name:
    description: Keeps two references of one workflow apart.
    default: reference
  reference-dir:
    description: A directory that both jobs see, to hold the reference instead of an artifact.
  reference-run-id:
    description: "Takes the reference from this earlier workflow run. The job needs `actions: read`."
  token:
    description: The token to download from that run.
    default: ${{ github.token }}
  upload:
    description: In download mode, uploads the report as an artifact.
    default: "true"
  retention-days:
    description: How long the reference's artifact is kept.
    default: "3"
  # generated inputs: outputs record, outputs compare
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
  cases:
    description: A text file with a case on each line.
  cases-from:
    description: A command that prints such lines.
  suite:
    description: A suite file, whose matrices give the cases.
  function:
    description: From a case to its outputs, as in `ops.py:run` or `package.module:run`.
  output:
    description: The recording's folder.
    default: ghbench-out/outputs
  seed:
    description: With the case, it decides the inputs.
    default: '0'
  shard:
    description: Takes the I-th of N parts of the cases.
  python:
    description: The Python that has the framework.
    default: python3
  workers:
    description: Workers for each leased GPU, if each has `gpu-memory`. With no lease, in all.
    default: '1'
  timeout:
    description: The limit of one case.
    default: 10m
  max-size:
    description: Fails if the recording is larger, before it is uploaded.
    default: 2GB
  job-matrix:
    description: The job's matrix values as JSON, which set its report apart.
    default: ${{ toJSON(matrix) }}
  atol:
    description: For every float dtype, instead of its default.
  rtol:
    description: For every float dtype, instead of its default.
  bitwise:
    description: Every bit must agree.
    default: 'false'
  tolerances:
    description: A YAML list of tolerances by case, output and dtype.
  known-failures:
    description: 'A text file of cases that may fail, each as `CASE  # reason`.'
  json:
    description: Writes the comparison there as JSON.
    default: ghbench-out/outputs-report/outputs.json
  junit:
    description: Writes it there as JUnit XML.
    default: ghbench-out/outputs-report/junit.xml
  figure:
    description: Draws error against tolerance there, as .png or .svg.
    default: ghbench-out/outputs-report/errors.png
  # end generated

outputs:
  recording:
    description: The folder of this job's recording.
    value: ${{ steps.record.outputs.recording }}
  headline:
    description: The report's first line.
    value: ${{ steps.compare.outputs.headline }}
  passed:
    description: Whether the comparison passed, as true or false.
    value: ${{ steps.compare.outputs.passed }}
  failed-cases:
    description: How many cases failed, less the known failures.
    value: ${{ steps.compare.outputs.failed-cases }}

runs:
  using: composite
  steps:
    - if: inputs.mode != 'upload' && inputs.mode != 'download'
      shell: bash
      run: echo "::error::the input mode must be upload or download"; exit 2
    - id: downloads
      if: inputs.mode == 'download' && inputs.reference-dir == ''
      shell: bash
      run: echo "folder=$(mktemp -d "$RUNNER_TEMP/ghbench-reference.XXXXXX")" >> "$GITHUB_OUTPUT"
    - if: steps.downloads.outputs.folder
      uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
      with:
        pattern: ghbench-outputs-${{ inputs.reference-name }}-shard-*
        path: ${{ steps.downloads.outputs.folder }}
        run-id: ${{ inputs.reference-run-id || github.run_id }}
        github-token: ${{ inputs.reference-run-id && inputs.token || '' }}
    - id: record
      shell: bash
      run: |
        [[ -z $SHARED ]] || export GHBENCH_INPUT_OUTPUT=$SHARED
        [[ $IS_UPLOADED == true ]] || unset GHBENCH_INPUT_MAX_SIZE
        exec "$GITHUB_ACTION_PATH/../../bin/ghbench" outputs record --from-action-inputs 2>&1
      env:
        SHARED: ${{ inputs.mode == 'upload' && inputs.reference-dir || '' }}
        IS_UPLOADED: ${{ inputs.mode == 'upload' && inputs.reference-dir == '' }}
        # generated env: outputs record
        GHBENCH_INPUT_GPUS: ${{ inputs.gpus }}
        GHBENCH_INPUT_GPU_MEMORY: ${{ inputs.gpu-memory }}
        GHBENCH_INPUT_GPU_WAIT: ${{ inputs.gpu-wait }}
        GHBENCH_INPUT_IGNORE_PROCESS: ${{ inputs.ignore-process }}
        GHBENCH_INPUT_LEASE_DIR: ${{ inputs.lease-dir }}
        GHBENCH_INPUT_CASES: ${{ inputs.cases }}
        GHBENCH_INPUT_CASES_FROM: ${{ inputs.cases-from }}
        GHBENCH_INPUT_SUITE: ${{ inputs.suite }}
        GHBENCH_INPUT_FUNCTION: ${{ inputs.function }}
        GHBENCH_INPUT_OUTPUT: ${{ inputs.output }}
        GHBENCH_INPUT_SEED: ${{ inputs.seed }}
        GHBENCH_INPUT_SHARD: ${{ inputs.shard }}
        GHBENCH_INPUT_PYTHON: ${{ inputs.python }}
        GHBENCH_INPUT_WORKERS: ${{ inputs.workers }}
        GHBENCH_INPUT_TIMEOUT: ${{ inputs.timeout }}
        GHBENCH_INPUT_MAX_SIZE: ${{ inputs.max-size }}
        GHBENCH_INPUT_JOB_MATRIX: ${{ inputs.job-matrix }}
        # end generated
    - if: inputs.mode == 'upload' && inputs.reference-dir == ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ghbench-outputs-${{ inputs.reference-name }}-${{ steps.record.outputs.artifact-suffix }}
        path: ${{ steps.record.outputs.recording }}
        retention-days: ${{ inputs.retention-days }}
        compression-level: 0
    - id: compare
      if: inputs.mode == 'download'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" outputs compare --from-action-inputs 2>&1
      env:
        GHBENCH_INPUT_REFERENCE_DIR: ${{ inputs.reference-dir || steps.downloads.outputs.folder }}
        GHBENCH_INPUT_CANDIDATE_DIR: ${{ steps.record.outputs.recording }}
        # generated env: outputs compare
        GHBENCH_INPUT_ATOL: ${{ inputs.atol }}
        GHBENCH_INPUT_RTOL: ${{ inputs.rtol }}
        GHBENCH_INPUT_BITWISE: ${{ inputs.bitwise }}
        GHBENCH_INPUT_TOLERANCES: ${{ inputs.tolerances }}
        GHBENCH_INPUT_KNOWN_FAILURES: ${{ inputs.known-failures }}
        GHBENCH_INPUT_SHARD: ${{ inputs.shard }}
        GHBENCH_INPUT_JSON: ${{ inputs.json }}
        GHBENCH_INPUT_JUNIT: ${{ inputs.junit }}
        GHBENCH_INPUT_FIGURE: ${{ inputs.figure }}
        # end generated
    - if: always() && inputs.upload != 'false' && steps.compare.outputs.headline
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: ${{ steps.record.outputs.report-artifact }}-${{ inputs.reference-name }}-${{ steps.record.outputs.artifact-suffix }}
        path: |
          ${{ inputs.json }}
          ${{ inputs.junit }}
          ${{ inputs.figure }}

name: ghbench setup-gpu-env
description: Find and check the GPUs, and build the benchmarks' Python environment.

inputs:
  # generated inputs: env
  require-gpus:
    description: Fails unless the job has this many GPUs.
    default: '0'
  ignore-process:
    description: A glob for the name of a process that may share a GPU, such as Xorg. One per
      line.
  python-version:
    description: Builds an environment with this Python, as in `3.12`.
  install:
    description: Arguments of `uv pip install`, such as `-r requirements.txt`. They run in order.
      One per line.
  refresh:
    description: Asks the package index again, as nightlies need.
    default: 'false'
  # end generated

outputs:
  gpu-vendor:
    description: nvidia, amd or iluvatar.
    value: ${{ steps.env.outputs.gpu-vendor }}
  gpu-count:
    description: How many GPUs the job can use.
    value: ${{ steps.env.outputs.gpu-count }}
  gpu-model:
    description: Their model.
    value: ${{ steps.env.outputs.gpu-model }}
  gpu-memory-mib:
    description: The memory of the smallest, in MiB.
    value: ${{ steps.env.outputs.gpu-memory-mib }}
  driver-version:
    description: The driver's version.
    value: ${{ steps.env.outputs.driver-version }}
  toolkit-version:
    description: The newest CUDA version that the driver supports, or ROCm's version.
    value: ${{ steps.env.outputs.toolkit-version }}
  testbed:
    description: The hardware class, such as nvidia-h200.
    value: ${{ steps.env.outputs.testbed }}
  python-path:
    description: The Python of the environment that was built.
    value: ${{ steps.env.outputs.python-path }}

runs:
  using: composite
  steps:
    - id: env
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/../../bin/ghbench" env --from-action-inputs 2>&1
      env:
        # generated env: env
        GHBENCH_INPUT_REQUIRE_GPUS: ${{ inputs.require-gpus }}
        GHBENCH_INPUT_IGNORE_PROCESS: ${{ inputs.ignore-process }}
        GHBENCH_INPUT_PYTHON_VERSION: ${{ inputs.python-version }}
        GHBENCH_INPUT_INSTALL: ${{ inputs.install }}
        GHBENCH_INPUT_REFRESH: ${{ inputs.refresh }}
        # end generated

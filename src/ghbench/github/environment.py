"""What of the job's environment a benchmark may see."""

import os

_TOKENS = ("GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "GHBENCH_HISTORY_TOKEN")
_COMMAND_FILES = tuple(
    f"GITHUB_{name}" for name in ("OUTPUT", "ENV", "PATH", "STEP_SUMMARY", "STATE")
)
RECIPE_VARIABLE = "GHBENCH_PYTHON_RECIPE"
INPUT_PREFIX = "GHBENCH_INPUT_"


def environment_for_benchmarks() -> dict[str, str]:
    """RUNNER_TRACKING_ID stays: by it the runner ends whatever a killed job leaves behind."""
    # act also sets INPUT_TOKEN, as the runner does only for other kinds of action.
    hidden = {*_TOKENS, *_COMMAND_FILES, "INPUT_TOKEN", RECIPE_VARIABLE}
    return {
        name: value
        for name, value in os.environ.items()
        if name not in hidden and not name.startswith((INPUT_PREFIX, "ACTIONS_"))
    }

"""Where the project and the outside tools are."""

import functools
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RIG = Path(__file__).resolve().parent
# Taken on import, before a fixture moves HOME or hides the machine's settings.
MACHINE_ENV = dict(os.environ)


@functools.cache
def tools() -> Path:
    """The folder that bin/test-tools fills. The first call on a machine installs them."""
    printed = subprocess.check_output([ROOT / "bin/test-tools"], env=MACHINE_ENV, text=True)
    return Path(printed.strip())


def export_actions(destination: Path) -> Path:
    """What a runner downloads for `uses: ghbench/ghbench`, less the parts that it never reads."""
    for folder in ("actions", "bin", "requirements", "src"):
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / folder, destination / folder, ignore=ignore)
    shutil.copy(ROOT / "action.yml", destination)
    return destination


def runner_env() -> dict[str, str]:
    """The machine's environment, less whatever a real job that runs these tests put there."""
    of_a_job = ("ACTIONS_", "GHBENCH_", "GITHUB_", "INPUT_", "PYTEST_", "PYTHON", "RUNNER_")
    env = {name: value for name, value in MACHINE_ENV.items() if not name.startswith(of_a_job)}
    return env | {
        "GHBENCH_CACHE": str(tools() / "ghbench-cache"),
        "GIT_CONFIG_GLOBAL": os.devnull,
    }

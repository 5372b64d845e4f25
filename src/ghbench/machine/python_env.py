"""Builds the benchmarks' Python environment with uv.

The environment is new every time, so that no tree or job shares it. What makes that quick is uv's
cache of third-party packages, which stays on the runner.
"""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from ghbench import console
from ghbench.errors import MachineError
from ghbench.files import cache_folder
from ghbench.machine.process import Output, Process
from ghbench.programs import call_tool, call_users
from ghbench.suite.schema import PythonRecipe

_BOOTSTRAP = Path(__file__).resolve().parents[3] / "bin" / "environment"
_LOCAL_PACKAGE = re.compile(r"^ \+ (\S+?)(?: @ |==\S+ \(from )file://", re.MULTILINE)


def find_uv() -> str:
    is_checkout = _BOOTSTRAP.with_name("bootstrap.py").exists()
    if is_checkout and (built := call_tool([_BOOTSTRAP, "uv"])).ok:
        return f"{built.text}/bin/uv"
    if uv := shutil.which("uv"):
        return uv
    raise MachineError("a Python environment is built with uv, which is missing: pip install uv")


def activated(env: Mapping[str, str], venv: Path) -> dict[str, str]:
    return {**env, "VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{env.get('PATH', os.defpath)}"}


def build_python_env(
    recipe: PythonRecipe,
    venv: Path,
    folder: Path,
    env: Mapping[str, str],
    log: Path,
    check: Callable[[], object],
) -> None:
    """Builds the recipe in `venv`. Relative paths in the install lines start from `folder`."""
    uv = find_uv()
    env = _uv_settings() | activated(env, venv)

    def call(purpose: str, *arguments: str) -> None:
        with Process([uv, *arguments], folder, env, Output(log)) as process:
            process.wait(None, check)
        if process.exit_status:
            raise MachineError(f"uv could not {purpose}:\n{process.tail}")

    version = recipe.version or shutil.which("python3") or "3"
    call(f"provide Python {version}", "venv", "--no-project", "--python", version, str(venv))
    for line in recipe.install:
        if not (words := shlex.split(line)):
            continue
        console.say(f"Installing {line}")
        install = ["pip", "install", "--python", f"{venv}/bin/python", *words]
        install += ["--refresh"] if recipe.refresh else []
        # uv reuses its build of a local path that a requirements file names, whatever changed.
        planned = call_users([uv, *install, "--dry-run", "--color=never"], env, folder)
        anew = [f"--reinstall-package={name}" for name in _LOCAL_PACKAGE.findall(planned.complaint)]
        # Without bytecode, the first launch would measure the compiler.
        call(f"install `{line}`", *install, *anew, "--compile-bytecode")


def _uv_settings() -> dict[str, str]:
    """Defaults for the UV_ variables, with pip's index, where a runner's mirror is usually set."""
    settings = {
        "UV_CACHE_DIR": str(cache_folder() / "uv-cache"),
        "UV_PYTHON_INSTALL_DIR": str(cache_folder() / "pythons"),
    }
    for name in ("INDEX_URL", "EXTRA_INDEX_URL"):
        if value := os.environ.get(f"PIP_{name}"):
            settings[f"UV_{name}"] = value
    return settings

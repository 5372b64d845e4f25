"""Builds the benchmarks' Python environment with uv.

Each build resolves and installs anew, which is quick, since uv only links to its cache. Such links
would carry an edit to every other environment, and they lack bytecode. So the result is mirrored
into the copy that an earlier build has left in that place, which keeps what is still right.
"""

import contextlib
import glob
import importlib
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ghbench import console
from ghbench.errors import MachineError
from ghbench.machine.mirror import files_in, mirror, remove
from ghbench.machine.process import Output, Process
from ghbench.machine.shelf import discard, hold, taken
from ghbench.programs import call_tool, call_users
from ghbench.suite.schema import PythonRecipe

_BOOTSTRAP = Path(__file__).resolve().parents[3] / "bin" / "environment"
_LOCAL_PACKAGE = re.compile(r"^ \+ (\S+?)(?: @ |==\S+ \(from )file://", re.MULTILINE)
_BYTECODE, _FEW_SOURCES, _LARGE_FILE = "__pycache__", 100, 2**20


def find_uv() -> str:
    is_checkout = _BOOTSTRAP.with_name("bootstrap.py").exists()
    if is_checkout and (built := call_tool([_BOOTSTRAP, "uv"])).ok:
        hold(Path(built.text).name)
        return f"{built.text}/bin/uv"
    with contextlib.suppress(ImportError, FileNotFoundError):
        return str(importlib.import_module("uv").find_uv_bin())
    if uv := shutil.which("uv"):
        return uv
    raise MachineError("a Python environment is built with uv, which is missing: pip install uv")


@contextlib.contextmanager
def kept_place(recipe: PythonRecipe) -> Iterator[Path]:
    """A place for an environment, which the next build of this recipe will find as it is left."""
    with taken("python", [recipe.version, recipe.install, os.getenv("GITHUB_REPOSITORY")]) as place:
        yield place / "venv"


def activated(env: Mapping[str, str], venv: Path) -> dict[str, str]:
    return {**env, "VIRTUAL_ENV": str(venv), "PATH": f"{venv}/bin:{env.get('PATH', os.defpath)}"}


def build_python_env(
    recipe: PythonRecipe,
    venv: Path,
    folder: Path,
    env: Mapping[str, str],
    log: Path,
    check: Callable[[], object],
    is_kept: bool,
) -> None:
    """Builds the recipe in `venv`. Relative paths in the install lines start from `folder`."""
    uv, earlier = find_uv(), venv.with_name(f"{venv.name}-earlier")
    stamp = venv.with_name(f"{venv.name}-stamp")
    env = _uv_settings() | activated(env, venv)

    def call(purpose: str, *arguments: str) -> None:
        with Process(arguments, folder, env, Output(log)) as process:
            process.wait(None, check)
        if purpose and process.exit_status:
            raise MachineError(f"uv could not {purpose}:\n{process.tail}")

    if venv.exists() and not earlier.exists():
        venv.rename(earlier)
    remove(venv)
    version = recipe.version or shutil.which("python3") or "3"
    call(f"provide Python {version}", uv, "venv", "--no-project", "--python", version, str(venv))
    for line in recipe.install:
        if not (words := shlex.split(line)):
            continue
        console.say(f"Installing {line}")
        install = ["pip", "install", "--python", f"{venv}/bin/python", *words]
        install += ["--refresh"] if recipe.refresh else []
        anew = []
        # uv reuses its build of a local path that a requirements file names, whatever changed.
        if any(re.search(r"^[-.]|/", word) for word in words):
            planned = call_users([uv, *install, "--dry-run", "--color=never"], env, folder)
            anew = [f"--reinstall-package={n}" for n in _LOCAL_PACKAGE.findall(planned.complaint)]
        call(f"install `{line}`", uv, *install, *anew)
    gone = _forget_edits(earlier, stamp)
    gone += mirror(venv, earlier, shutil.copy2 if is_kept else _share, [_BYTECODE])
    for source in (Path(path) for path in gone if path.endswith(".py")):
        for bytecode in (source.parent / _BYTECODE).glob(f"{glob.escape(source.stem)}.*"):
            bytecode.unlink()
    (discard if is_kept else remove)(venv)
    earlier.rename(venv)
    # Without bytecode, the first launch would measure the compiler.
    if sources := _uncompiled(venv / "lib"):
        named = sources if len(sources) < _FEW_SOURCES else [str(venv / "lib")]
        call("", f"{venv}/bin/python", "-IS", "-Wignore", "-m", "compileall", "-qq", "-j0", *named)
    stamp.touch()


def _forget_edits(venv: Path, stamp: Path) -> list[str]:
    """Removes what was written after the build, by a time that no program can set back."""
    built = stamp.stat().st_ctime_ns if stamp.exists() else 0
    files = files_in(venv) if venv.exists() else ()
    edited = [each.path for each in files if each.stat(follow_symlinks=False).st_ctime_ns >= built]
    for path in edited:
        Path(path).unlink()
    return edited


def _share(source: str, target: str) -> None:
    """For the many environments of a bisection or a race, which a disk could not hold in full."""
    (os.link if Path(source).stat().st_size > _LARGE_FILE else shutil.copy2)(source, target)


def _uncompiled(folder: Path) -> list[str]:
    paths = [file.path for file in files_in(folder)]
    compiled = {
        re.sub(rf"{_BYTECODE}/(.*)\.[^.]+\.pyc$", r"\1.py", p) for p in paths if p[-1] == "c"
    }
    return [path for path in paths if path.endswith(".py") and path not in compiled]


def _uv_settings() -> dict[str, str]:
    """Defaults for the UV_ variables, with pip's index, where a runner's mirror is usually set."""
    settings = {
        "UV_CACHE_DIR": str(hold("uv-cache")),
        "UV_PYTHON_INSTALL_DIR": str(hold("pythons")),
    }
    for name in ("INDEX_URL", "EXTRA_INDEX_URL"):
        if value := os.environ.get(f"PIP_{name}"):
            settings[f"UV_{name}"] = value
    return settings

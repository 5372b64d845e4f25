"""Builds a hash-locked environment once per runner and prints its folder. Standard library only."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit(75)  # bin/environment tries the next Python

import fcntl
import hashlib
import os
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parent.parent / "requirements"
# Not a virtual environment's own python, which may be gone by the next job.
BASE_PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))


class BuildFailed(Exception):
    pass


def cache_folder() -> Path:
    if folder := os.environ.get("GHBENCH_CACHE"):
        return Path(folder).absolute()
    root = os.environ.get("RUNNER_TOOL_CACHE") or os.environ.get("XDG_CACHE_HOME")
    # Per user, because a root container and the runner's own user can share a tool cache.
    return Path(root or Path.home() / ".cache") / f"ghbench-{os.getuid()}"


def installer(python: Path) -> "list[str]":
    """A command that installs into `python`'s environment without being installed there."""
    import importlib.util
    import shutil

    wheel_folders = [*os.environ.get("PIP_FIND_LINKS", "").split(), "/usr/share/python-wheels"]
    if ensurepip := importlib.util.find_spec("ensurepip"):
        wheel_folders.insert(0, str(Path(ensurepip.origin or "").parent / "_bundled"))
    options = ["install", "-qq", "--no-compile", "--disable-pip-version-check"]
    for folder in wheel_folders:
        for wheel in Path(folder).glob("pip-*.whl"):
            return [str(python), "-I", "-B", f"{wheel}/pip", *options]
    if pip := shutil.which("pip3") or shutil.which("pip"):
        return [pip, "--python", str(python), *options]
    if uv := shutil.which("uv"):
        return [uv, "pip", "install", "--quiet", "--no-config", "--python", str(python)]
    raise BuildFailed(
        f"{BASE_PYTHON} has no ensurepip, and neither pip nor uv is on PATH. Install one "
        "(apt-get install python3-venv), or set PIP_FIND_LINKS to a folder with a pip wheel."
    )


def build(folder: Path, lock: Path) -> None:
    import subprocess

    print(f"ghbench: building its {lock.stem} environment, once, in {folder}", file=sys.stderr)
    python = folder / "bin" / "python"
    redirections = {"PYTHONPATH", "PYTHONHOME", "PIP_USER", "PIP_TARGET", "PIP_PREFIX"}
    env = {name: value for name, value in os.environ.items() if name not in redirections}
    locked = ["--require-hashes", "--only-binary", ":all:", "--no-deps", "-r", str(lock)]
    commands = {
        "Python could not create a virtual environment.": [
            *(BASE_PYTHON, "-I", "-m", "venv", "--clear", "--without-pip", str(folder))
        ],
        "Its packages could not be installed. Without a network, set PIP_NO_INDEX=1 and "
        f"PIP_FIND_LINKS to a folder made by `pip download -r {lock}`.": [
            *installer(python),
            *locked,
        ],
    }
    for failure, command in commands.items():
        if subprocess.run(command, env=env, stdout=sys.stderr).returncode:
            raise BuildFailed(failure)
    # Best effort: whatever this misses is compiled on first import.
    compile_all = ["-m", "compileall", "-qq", "-j0", "-x", "/tests/", str(folder / "lib")]
    subprocess.run([python, "-I", "-X", f"pycache_prefix={folder}/bytecode", *compile_all])


def ensure_environment(name: str) -> Path:
    lock = REQUIREMENTS / f"{name}.txt"
    cache = cache_folder()
    identity = f"{BASE_PYTHON} {sys.version} {os.uname().machine} {cache}"
    digest = hashlib.sha256(os.fsencode(identity) + lock.read_bytes()).hexdigest()[:16]
    folder = cache / f"{name}-{digest}"
    complete = folder / "complete"
    if not complete.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with (cache / f"{folder.name}.lock").open("w") as turn:
            fcntl.flock(turn, fcntl.LOCK_EX)
            if not complete.exists():
                build(folder, lock)
                complete.touch()
    return folder


if __name__ == "__main__":
    try:
        print(ensure_environment(sys.argv[1]))
    except (BuildFailed, OSError) as error:
        fix = "" if isinstance(error, BuildFailed) else ". Set GHBENCH_CACHE to a writable folder."
        print(f"ghbench: error: cannot build its environment. {error}{fix}", file=sys.stderr)
        sys.exit(3)
    except KeyboardInterrupt:
        sys.exit(130)

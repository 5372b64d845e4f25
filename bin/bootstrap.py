"""Builds a hash-locked environment once per runner and prints its folder. Standard library only."""

import sys

if sys.version_info < (3, 10):  # noqa: UP036
    sys.exit(75)  # bin/environment tries the next Python

import contextlib
import fcntl
import hashlib
import os
from pathlib import Path

REQUIREMENTS = Path(__file__).resolve().parent.parent / "requirements"
# Not a virtual environment's own python, which may be gone by the next job.
BASE_PYTHON = os.path.realpath(getattr(sys, "_base_executable", sys.executable))
# Of pip's and uv's settings, only these hold. The rest are meant for the user's own packages.
SOURCE_SETTINGS = (
    *("INDEX", "DEFAULT_INDEX", "EXTRA_INDEX", "NO_INDEX", "FIND_LINKS", "OFFLINE", "KEYRING"),
    *("PROXY", "CERT", "CLIENT_CERT", "TRUSTED_HOST", "INSECURE_HOST", "NATIVE_TLS"),
    *("TIMEOUT", "DEFAULT_TIMEOUT", "HTTP_", "RETRIES", "CACHE_DIR", "NO_CACHE"),
)
PATHS = ("PYTHONPATH", "PYTHONHOME")


class BuildFailed(Exception):
    pass


def cache_folder() -> Path:
    if folder := os.environ.get("GHBENCH_CACHE"):
        return Path(folder).absolute()
    root = os.environ.get("RUNNER_TOOL_CACHE") or os.environ.get("XDG_CACHE_HOME")
    # Per user, because a root container and the runner's own user can share a tool cache.
    return Path(root or Path.home() / ".cache") / f"ghbench-{os.getuid()}"


def pip_for(python: Path) -> "list[str] | None":
    """A pip that installs into `python`'s environment without being installed there."""
    import importlib.util
    import shutil

    wheel_folders = [*os.environ.get("PIP_FIND_LINKS", "").split(), "/usr/share/python-wheels"]
    if ensurepip := importlib.util.find_spec("ensurepip"):
        wheel_folders.insert(0, str(Path(ensurepip.origin or "").parent / "_bundled"))
    places = [
        f"{wheel}/pip" for folder in wheel_folders for wheel in Path(folder).glob("pip-*.whl")
    ]
    if not places and (pip := shutil.which("pip3") or shutil.which("pip")):
        # Its folder is run, since Ubuntu 22.04's pip has no `--python`.
        places = found_in(r" from (.+) \(python", [pip, "--version"])
    return [str(python), "-I", "-B", places[0]] if places else None


def found_in(pattern: str, command: "list[str]") -> "list[str]":
    import re
    import subprocess

    env = os.environ | {"PIP_USER": "0"}  # or `pip config` would read only the user's own file
    printed = subprocess.run(command, env=env, capture_output=True, text=True).stdout
    return re.findall(pattern, printed, re.MULTILINE)


def installer(python: Path) -> "tuple[list[str], dict[str, str]]":
    """Its command and its environment, which says where packages come from, and nothing else."""
    import ast
    import shutil

    def is_kept(name: str) -> bool:
        tool, _, setting = name.partition("_")
        return setting.startswith(SOURCE_SETTINGS) if tool in ("PIP", "UV") else name not in PATHS

    env = {name: value for name, value in os.environ.items() if is_kept(name)}
    if pip := pip_for(python):
        listed = found_in(r"^(?:global|install)\..*", [*pip, "config", "list"])
        for line in sorted(listed, reverse=True):  # `install` goes before `global`
            key, _, value = line.partition(".")[2].partition("=")
            if is_kept(name := f"PIP_{key.upper().replace('-', '_')}"):
                env.setdefault(name, ast.literal_eval(value))
        options = ["-qq", "--no-compile", "--disable-pip-version-check", "--ignore-installed"]
        return [*pip, "install", *options], env | {"PIP_CONFIG_FILE": os.devnull}
    if uv := shutil.which("uv"):
        env = {
            f"UV_{n[4:]}": env[n] for n in env if n.startswith("PIP_") and "INDEX_URL" in n
        } | env
        return [uv, "pip", "install", "--quiet", "--no-config", "--python", str(python)], env
    raise BuildFailed(
        f"{BASE_PYTHON} has no ensurepip, and neither pip nor uv is on PATH. Install one "
        "(apt-get install python3-venv), or set PIP_FIND_LINKS to a folder with a pip wheel."
    )


def build(folder: Path, lock: Path) -> None:
    import subprocess

    print(f"ghbench: building its {lock.stem} environment, once, in {folder}", file=sys.stderr)
    python = folder / "bin" / "python"
    create = [BASE_PYTHON, "-I", "-m", "venv", "--clear", "--without-pip", str(folder)]
    if subprocess.run(create, stdout=sys.stderr).returncode:
        raise BuildFailed("Python could not create a virtual environment.")
    install, env = installer(python)
    locked = ["--require-hashes", "--only-binary", ":all:", "--no-deps", "-r", str(lock)]
    if subprocess.run([*install, *locked], env=env, stdout=sys.stderr).returncode:
        raise BuildFailed(
            "Its packages could not be installed. Without a network, set PIP_NO_INDEX=1 and "
            f"PIP_FIND_LINKS to a folder made by `pip download -r {lock}`."
        )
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
    with contextlib.suppress(OSError):  # its last use, by which ghbench removes old ones
        os.utime(cache / f"{folder.name}.lock")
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

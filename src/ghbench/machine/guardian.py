"""A process that outlives ghbench. After a SIGKILL, it ends what ghbench would have ended."""

import contextlib
import functools
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Literal

from ghbench.machine.descendants import MARKER, daemons_let_go
from ghbench.programs import start_daemon, users_environment

Duty = tuple[Literal["family", "containers", "slurm"], str]

# Each line lists all that is alive, and the pipe ends with ghbench. Python starts only if need be.
_WAIT = 'while read -r line; do last=$line; done; [ "${last:-[]}" = "[]" ] || exec "$@" "$last"'

_duties: list[Duty] = []


def our_python(module: str) -> list[str]:
    """The command that runs a module's `main` with this very code."""
    source = str(Path(__file__).parents[2])
    flags = ["-I"] if sys.flags.isolated else []
    flags += ["-X", f"pycache_prefix={sys.pycache_prefix}"] if sys.pycache_prefix else []
    start = f"import sys; sys.path.insert(0, {source!r}); from {module} import main; main()"
    return [sys.executable, *flags, "-c", start]


@functools.cache
def start_guardian() -> IO[bytes]:
    env = users_environment() | {MARKER: "guardian"}
    env.pop("RUNNER_TRACKING_ID", None)  # or the runner would end it before its work is done
    with daemons_let_go():
        return start_daemon(_WAIT, our_python("ghbench.measure.aftermath"), env)


@contextlib.contextmanager
def guarded(duty: Duty) -> Iterator[None]:
    _duties.append(duty)
    _tell()
    try:
        yield
    finally:
        _duties.remove(duty)
        _tell()


def _tell() -> None:
    if start_guardian.cache_info().currsize:
        with contextlib.suppress(OSError):
            os.write(start_guardian().fileno(), f"{json.dumps(_duties)}\n".encode())

"""What a place to run commands offers, and the plainest one: this machine."""

import contextlib
import os
import shutil
import stat
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from ghbench.errors import MachineError
from ghbench.machine.process import Output, Process
from ghbench.programs import call_users


class Found(NamedTuple):
    path: str  # without links, where that is known
    changed: float  # which copying a file's times does not set back
    modified: float
    links: int
    mode: int

    @property
    def is_code(self) -> bool:
        """Whether it is a file that could be run or loaded, as opposed to a folder or data."""
        return stat.S_ISREG(self.mode) and bool(self.mode & 0o111 or "." in Path(self.path).name)


class Runner(Protocol):
    def start(
        self, command: str, folder: Path, variables: Mapping[str, str], output: Output
    ) -> Process: ...

    def python_output(self, code: str, folder: Path) -> str:
        """Runs code in the benchmarks' Python. The answer is empty where there is none."""

    def hidden_pids(self) -> set[int]:
        """Its processes that are no descendants of ours, as the GPU's driver lists them."""

    def look_at(self, paths: Collection[str]) -> dict[str, Found]:
        """Those of the paths that exist."""


@dataclass(frozen=True)
class Host:
    env: Mapping[str, str]

    def start(
        self, command: str, folder: Path, variables: Mapping[str, str], output: Output
    ) -> Process:
        # Found before the clock starts, and whatever the suite does to PATH.
        if not (bash := shutil.which("bash")):
            raise MachineError("commands are run by bash, which is not on PATH. Install it")
        arguments = [bash, "-e", "-o", "pipefail", "-c", command]
        return Process(arguments, folder, {**self.env, **variables}, output)

    def python_output(self, code: str, folder: Path) -> str:
        return call_users(["python3", "-c", code], self.env, folder, timeout=30).text

    def hidden_pids(self) -> set[int]:
        return set()

    def look_at(self, paths: Collection[str]) -> dict[str, Found]:
        found = {}
        for path in paths:
            with contextlib.suppress(OSError):
                status = Path(path).stat()
                about = status.st_ctime, status.st_mtime, status.st_nlink, status.st_mode
                found[path] = Found(os.path.realpath(path), *about)
        return found

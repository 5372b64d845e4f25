"""What a place to run commands offers, and the plainest one: this machine."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from ghbench.errors import MachineError
from ghbench.machine.process import Output, Process
from ghbench.programs import call_users


class Runner(Protocol):
    def start(
        self, command: str, folder: Path, variables: Mapping[str, str], output: Output
    ) -> Process: ...

    def python_output(self, code: str, folder: Path) -> str:
        """Runs code in the benchmarks' Python. The answer is empty where there is none."""

    def hidden_pids(self) -> set[int]:
        """Its processes that are no descendants of ours, as the GPU's driver lists them."""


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

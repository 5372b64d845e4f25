"""Where one side's commands run, and what they are given."""

import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.machine.process import Process, Sink
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_command, fill_text
from ghbench.suite.plan import Side


@dataclass
class Workspace:
    side: Side
    scratch: Path
    env: dict[str, str]
    shard_index: int
    setups: dict[object, Exception | None] = field(default_factory=dict)

    def placeholders(self, case: Case) -> dict[str, str]:
        """The values for one launch, with a new, empty `out`."""
        return case.values | {
            "out": tempfile.mkdtemp(prefix="out-", dir=self.scratch),
            "tree": str(self.side.tree),
            "shard": str(self.shard_index),
        }

    def start(
        self,
        command: str,
        variables: Mapping[str, str],
        values: Mapping[str, str],
        log: Path,
        on_stdout: Sink | None = None,
    ) -> Process:
        env = self.env | {name: fill_text(text, values) for name, text in variables.items()}
        # Found before the clock starts, and whatever the suite does to PATH.
        if not (bash := shutil.which("bash")):
            raise MachineError("commands are run by bash, which is not on PATH. Install it")
        arguments = [bash, "-e", "-o", "pipefail", "-c", fill_command(command, values)]
        return Process(arguments, self.side.folder, env, log, on_stdout)

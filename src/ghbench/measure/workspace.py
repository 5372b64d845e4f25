"""Where one side's commands run, and what they are given."""

import contextlib
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ghbench.errors import BadInput, MachineError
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

    @contextlib.contextmanager
    def placeholders(self, case: Case) -> Iterator[dict[str, str]]:
        """The values for one launch, with a new, empty `out` that lasts as long."""
        with TemporaryDirectory(prefix="out-", dir=self.scratch, ignore_cleanup_errors=True) as out:
            own = {"out": out, "tree": str(self.side.tree), "shard": str(self.shard_index)}
            yield case.values | own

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
        try:
            arguments = [bash, "-e", "-o", "pipefail", "-c", fill_command(command, values)]
        except ValueError as error:  # the suite's own values were checked; `out` and `tree` are new
            raise BadInput(str(error)) from None
        return Process(arguments, self.side.folder, env, log, on_stdout)

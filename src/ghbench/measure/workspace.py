"""Where one side's commands run, and what they are given."""

import contextlib
import shutil
import socket
import subprocess
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ghbench.errors import BadInput, MachineError
from ghbench.machine.host import PACKAGES_PROBE, packages_in
from ghbench.machine.process import Output, Process, Sink
from ghbench.measure.container import Container
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import Words, fill_command, fill_text
from ghbench.suite.plan import Side


@dataclass
class Workspace:
    side: Side
    scratch: Path
    env: dict[str, str]
    shard_index: int
    shows_output: bool
    container: Container | None = None
    # How each setup ended, by what it reads.
    setups: dict[object, Exception | None] = field(default_factory=dict)

    @contextlib.contextmanager
    def placeholders(self, case: Case, **given: str) -> Iterator[dict[str, str]]:
        """The values for one launch, with a new, empty `out` that lasts as long."""
        with TemporaryDirectory(prefix="out-", dir=self.scratch, ignore_cleanup_errors=True) as out:
            if self.container:
                open_to_containers(Path(out))
            own = {"out": out, "tree": str(self.side.tree), "shard": str(self.shard_index)}
            yield (
                {"port": str(_free_port()), "seed": "0", "only": Words()}
                | given
                | case.values
                | own
            )

    def start(
        self,
        command: str,
        variables: Mapping[str, str],
        values: Mapping[str, str],
        log: Path,
        on_stdout: Sink | None = None,
        on_output: Sink | None = None,
    ) -> Process:
        own, folder = (
            {n: fill_text(text, values) for n, text in variables.items()},
            self.side.folder,
        )
        try:
            command = fill_command(command, values)
        except ValueError as error:  # the suite's own values were checked; `out` and `tree` are new
            raise BadInput(str(error)) from None
        output = Output(log, self.shows_output, on_stdout, on_output)
        if self.container:
            return self.container.start_command(command, folder, own, output)
        # Found before the clock starts, and whatever the suite does to PATH.
        if not (bash := shutil.which("bash")):
            raise MachineError("commands are run by bash, which is not on PATH. Install it")
        arguments = [bash, "-e", "-o", "pipefail", "-c", command]
        return Process(arguments, folder, self.env | own, output)

    def python_output(self, code: str) -> str:
        """What the benchmarks' Python prints. Empty where there is none."""
        if self.container:
            return self.container.output("python3", "-c", code)
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            return subprocess.run(
                ["python3", "-c", code],
                cwd=self.side.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=30,
            ).stdout
        return ""

    def packages(self) -> dict[str, str]:
        return packages_in(self.python_output(PACKAGES_PROBE))


def open_to_containers(folder: Path) -> None:
    """On NFS a container's root is nobody. The folder has a random name, and cannot be listed."""
    folder.chmod(0o733)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])

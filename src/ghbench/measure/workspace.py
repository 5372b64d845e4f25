"""Where one side's commands run, and what they are given."""

import contextlib
import socket
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from ghbench.errors import BadInput
from ghbench.machine.helper_copy import copy_helper
from ghbench.machine.process import Output, Process, Sink
from ghbench.measure.caches import Caches
from ghbench.measure.kept_build import KeptBuild
from ghbench.measure.load_log import LoadLog
from ghbench.measure.meter import Meter
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.runners.container import Container, open_to_containers
from ghbench.measure.runners.nodes.allocation import NODE_COUNT, NODE_RANK, Allocation
from ghbench.measure.runners.process import Host, Runner
from ghbench.measure.shared_builds import BuildCheck
from ghbench.model.base import slug
from ghbench.suite.cases import Case
from ghbench.suite.placeholders import Words, fill_command, fill_text
from ghbench.suite.plan import Plan, Side

Check = Callable[[], object]  # raises to give up waiting


@dataclass
class Workspace:
    plan: Plan
    side: Side
    scratch: Path
    logs: Path
    env: dict[str, str]
    caches: Caches
    builds: BuildCheck
    meter: Meter
    kept: KeptBuild | None
    allocation: Allocation
    unpinned_env: dict[str, str]
    container: Container | None = None
    # How each setup ended, by what it reads.
    setups: dict[object, CaseFailed | None] = field(default_factory=dict)

    @property
    def runner(self) -> Runner:
        return self.container or Host(self.env)

    def log(self, case: Case, name: str) -> Path:
        side = "" if self.side.name == "head" else f"-{self.side.name}"
        return self.logs / slug(case.name) / f"{name}{side}.log"

    @property
    def helper(self) -> Path:
        """A folder with the code that runs in the benchmark's Python."""
        if not (folder := self.scratch / "helper").exists():
            copy_helper(folder)
        return folder

    @contextlib.contextmanager
    def new_folder(self, kind: str) -> Iterator[Path]:
        with TemporaryDirectory("", f"{kind}-", self.scratch, ignore_cleanup_errors=True) as name:
            if self.container:
                open_to_containers(Path(name))
            yield Path(name)

    @contextlib.contextmanager
    def placeholders(self, case: Case, **given: str) -> Iterator[dict[str, str]]:
        """The values for one launch, with a new, empty `out` that lasts as long."""
        with self.new_folder("out") as out:
            shard = str(self.plan.shard.split.index if self.plan.shard.split else 1)
            usual = {"port": str(_free_port()), "seed": "0", "only": Words()}
            usual |= {"nodes": "1", "node_rank": "0", "first_node": self.allocation.address}
            usual |= {"load": case.settings.capacity.start} if case.settings.capacity else {}
            own = {"out": str(out), "tree": str(self.side.tree), "shard": shard}
            own |= {
                NODE_RANK: (usual | given)["node_rank"],
                NODE_COUNT: str(case.settings.node_count),
            }
            yield usual | given | case.values | own

    def start(
        self,
        command: str,
        variables: Mapping[str, str],
        values: Mapping[str, str],
        log: Path,
        on_stdout: Sink | None = None,
        on_output: Sink | None = None,
        *,
        is_shown: bool = True,
        prepare: Callable[[str], str] = str,
        loads: LoadLog | None = None,
        is_setup: bool = False,
    ) -> Process:
        try:
            command = prepare(fill_command(command, values))
        except ValueError as error:  # the suite's own values were checked; `out` and `tree` are new
            raise BadInput(str(error)) from None
        own = self.variables(variables, values)
        command = loads.watching(command, self.env | own) if loads else command
        is_shown, lifetime = self.plan.shows_output and is_shown, self.builds.lifetime(is_setup)
        output = Output(log, is_shown, on_stdout, on_output, own, lifetime)
        return self.runner.start(command, self.side.folder, own, output)

    def variables(self, env: Mapping[str, str], values: Mapping[str, str]) -> dict[str, str]:
        own = {name: fill_text(text, values) for name, text in env.items()}
        own = self.allocation.as_a_task(values) | own
        return self.caches.in_containers | own if self.container else own

    def run_step(self, role: str, command: str, case: Case, check: Check, **given: str) -> None:
        """Runs a command that is not measured, such as a setup."""
        log = self.log(case, role.partition("'")[0])
        with (
            self.placeholders(case, **given) as values,
            self.start(command, case.settings.env, values, log, is_setup=True) as step,
        ):
            step.wait(None, check)
        if step.exit_status:
            check()
            raise CaseFailed(f"its {role} {step.how_it_ended}", step)

    def output_of(self, role: str, command: str, case: Case, check: Check) -> bytes:
        """What a command of ours prints where the case's commands run."""
        chunks, log = list[bytes](), self.log(case, role)
        with self.placeholders(case) as values:
            keys = (command, case.settings.env, values, log, chunks.append)
            with self.start(*keys, is_shown=False, is_setup=True) as step:
                step.wait(None, check)
        return b"".join(chunks)

    def python_output(self, code: str) -> str:
        return self.runner.python_output(code, self.side.folder)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])

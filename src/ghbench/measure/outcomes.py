"""How one start of a benchmark's command can end: with a measurement, or with a failure."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from ghbench.measure.outputs import LaunchOutputs
from ghbench.model.evidence import GpuEvidence
from ghbench.model.result import Result
from ghbench.model.run import CaseStatus, Run


@dataclass
class Measurement:
    readings: list[Run]  # one for each results file
    seconds: float = 0.0
    usage: list[Result] = field(default_factory=list)  # memory and energy
    evidence: GpuEvidence | None = None
    outputs: LaunchOutputs = field(default_factory=LaunchOutputs)
    start: list[Result] = field(default_factory=list)  # how long its server took to be ready
    warnings: list[str] = field(default_factory=list)
    complaint: str = ""  # why the rest of it failed

    @property
    def disturbance(self) -> str:
        return self.evidence.disturbance if self.evidence else ""


class Logged(Protocol):
    """A command, on this node or on others."""

    @property
    def exit_status(self) -> int | None: ...
    @property
    def tail(self) -> str: ...
    @property
    def log(self) -> Path: ...


class CaseFailed(Exception):
    """The end of one case, which the others outlive."""

    def __init__(self, message: str, process: Logged | None = None, status: CaseStatus = "failed"):
        super().__init__(message)
        self.status = status
        self.exit_status = process.exit_status if process else None
        self.log_tail = process.tail if process else ""
        self.log = process.log if process else None
        self.delivered: Measurement | None = None  # all the same, by it or by the try before it

    @property
    def with_last_words(self) -> str:
        """The message and the telling line of the log, for a place that cannot show the log."""
        lines = [line.strip() for line in self.log_tail.splitlines() if line.strip()]
        telling = [line for line in lines if re.search(r"\w(Error|Exception): |\berror: ", line)]
        return f"{self} ({(telling or lines)[-1][:200]})" if lines else str(self)


class Crashed(CaseFailed):
    """A command or its server died, which `retries` covers."""


class ServerDied(Crashed):
    """It exited, or logged a fatal line."""


class NoResults(CaseFailed):
    """A command ended well, and left nothing that can be read."""

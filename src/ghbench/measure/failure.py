"""The end of one case, which the others outlive."""

from typing import TYPE_CHECKING

from ghbench.machine.process import Process
from ghbench.model.run import CaseStatus

if TYPE_CHECKING:
    from ghbench.measure.launch import Launch


class CaseFailed(Exception):
    def __init__(self, message: str, process: Process | None = None, status: CaseStatus = "failed"):
        super().__init__(message)
        self.status = status
        self.exit_status = process.exit_status if process else None
        self.log_tail = process.tail if process else ""
        self.log = process.log if process else None
        self.delivered: Launch | None = None  # all the same, by it or by the try before it


class Crashed(CaseFailed):
    """A command or its server died, which `retries` covers."""


class NoResults(CaseFailed):
    """A command ended well, and left nothing that can be read."""

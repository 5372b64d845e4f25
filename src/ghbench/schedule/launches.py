"""The record of one launch, and what a schedule needs in order to make one."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from ghbench.model.result import Result
from ghbench.model.run import LaunchRecord, SideName
from ghbench.verdict.outputs import Sighting

FEWEST_LAUNCHES = 4  # of a paired case. Fewer cannot tell a new series from a flake


class Seen(NamedTuple):
    key: Hashable
    gate: bool | None
    sighting: Sighting


@dataclass(frozen=True)
class Launch:
    """One launch and its results. Its place in the order is its index in its case's log."""

    record: LaunchRecord
    results: Sequence[Result] = ()  # with one value each
    failure: str = ""  # why its case cannot go on, on this side
    outputs: Sequence[Seen] = ()  # also head's of this toss, if those had to wait for the base's


def without_turns(reason: str) -> str:
    return f"its sides are measured one after the other, and not in turns: {reason}"


class Launcher(Protocol):
    """What makes launches: real processes in the product, and drawn numbers in a simulation."""

    def launch(self, case: str, side: SideName, number: int, only: Sequence[str]) -> Launch:
        """Launches a case. One `number` gives both sides one seed; `only` names what is wanted."""

    def launch_in_turns(
        self, case: str, order: Sequence[SideName], number: int, only: Sequence[str]
    ) -> list[Launch]:
        """Launches two sides that take turns. It gives none if they must go one after the other."""

    def end_start(self, side: SideName) -> None:
        """Stops the side's server, so that the next launch is a sample of its own."""

    def progress(self, case: str, news: str = "") -> None:
        """Takes note that a case's log has changed."""

    def warn(self, case: str, warning: str) -> None:
        """Says something at once, and in the report too."""

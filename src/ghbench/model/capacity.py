"""What the searches for a case's capacity have measured, load by load."""

from typing import Literal

from pydantic import Field

from ghbench.model.base import Model

CAPACITY = "capacity"


class Limit(Model):
    metric: str
    unit: str
    bound: float
    is_ceiling: bool

    def headroom(self, value: float) -> float:
        """1 at the limit, and more within it. A queue's falls in a straight line with its load."""
        low, high = (value, self.bound) if self.is_ceiling else (self.bound, value)
        if min(low, high) > 0:
            return high / low
        return float("inf") if low <= high else 0


class Probe(Model):
    """One run of the client."""

    load: float
    values: dict[str, float] = Field(default_factory=dict, description="By metric.")
    failure: str = ""


class Search(Model):
    """One sample of the capacity."""

    side: Literal["head", "base"]
    bracket: tuple[float | None, float | None] = Field(
        description="The highest load that passed, and the lowest that did not."
    )
    binds: str = Field("", description="The metric, or the failure, that ended it.")
    probes: list[Probe] = Field(default_factory=list)


class CapacityRecord(Model):
    limits: list[Limit] = Field(default_factory=list)
    searches: list[Search] = Field(default_factory=list)

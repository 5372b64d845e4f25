"""The verdicts that are stored with a run, so that nothing works them out again."""

from typing import Literal

from pydantic import Field

from ghbench.model.base import Model

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive", "new", "removed", "missing"]
Ending = Literal["decided", "noise", "unfinished", "incomparable"]
FailOn = Literal["never", "error", "regression", "suspect"]


class Finding(Model):
    """What the evidence says of one series, before the suite's limits are applied."""

    verdict: Verdict = "inconclusive"
    ending: Ending = Field("decided", description="Why it is inconclusive, where it is.")
    is_cleared: bool = Field(
        True, description="Whether what was measured gives no sign of a slowdown."
    )
    old: float | None = None
    new: float | None = None
    change: float | None = Field(None, description="new / old - 1")
    interval: tuple[float, float] | None = Field(None, description="Of the change.")
    threshold: float | None = Field(None, description="The change that it was held against.")
    rounds: int | None = Field(None, description="Its clean launches, in fours.")
    launches: int | None = None
    note: str = ""

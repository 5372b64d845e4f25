"""A series' evidence and its verdict, as they are stored with a run."""

import math
from typing import Literal, NamedTuple, get_args

from pydantic import ConfigDict, Field

from ghbench.model.base import Model
from ghbench.model.units import Better

Verdict = Literal["regressed", "improved", "unchanged", "inconclusive", "new", "removed", "missing"]
Ending = Literal["decided", "noise", "unfinished", "incomparable"]
FailOn = Literal["never", "error", "regression", "suspect"]
Basis = Literal["paired", "repeats", "exact", "budget", "history"]
Showing = Literal["worse", "better", "same", "new", "removed", "missing", "absent"]

SharedBuild = Literal["shared-build", "foreign-file", "stale-build"]
SHARED_BUILDS = get_args(SharedBuild)
Unlike = Literal["other-work", "uncounted-work", "other-unit", "other-circumstances", SharedBuild]
Noise = Literal["noisy", "hopeless", "one-launch", "young-history", "noisy-history"]
Cut = Literal[
    "out-of-time", "out-of-launches", "other-regression", "base-failed", "stopped", "disturbed",
    "valueless", "unsure-work", "damaged-history", "redefined", "unfit-harness",
    "doubted-turns",
]  # fmt: skip
Remark = Literal[
    "added", "accepted", "proven-earlier", "floor", "ceiling", "beyond-limit", "within-limit",
    "absent", "unheld-limit", "slower", "ungated", "undirected", "no-capacity",
]  # fmt: skip


class Cause(Model):
    """Why a series ended as it did. `report/causes.py` has the words for each kind."""

    model_config = ConfigDict(frozen=True)

    kind: Unlike | Noise | Cut | Remark
    names: tuple[str, ...] = ()
    amounts: tuple[float, ...] = ()


class Worsening(NamedTuple):
    """How much worse head is, as a share of the base: the estimate between its interval's ends."""

    least: float
    likely: float
    most: float


class Evidence(Model):
    """What was measured of one series, on both sides."""

    model_config = ConfigDict(frozen=True)

    evidence: Basis | None = None
    shows: Showing | None = Field(None, description="What the test has established, if anything.")
    cause: Cause | None = Field(None, description="What kept it from showing more.")
    old: float | None = None
    new: float | None = None
    change: float | None = Field(None, description="(new - old) / |old|")
    interval: tuple[float, float] | None = Field(None, description="Of the change.")
    is_sure: bool = Field(False, description="Even a far wider interval would leave out zero.")
    margin: float | None = Field(None, description="The slowdown that a paired run rules out.")
    threshold: float | None = Field(None, description="The change that it was held against.")
    rounds: int | None = Field(None, description="Its clean launches, in fours.")
    launches: int | None = None
    stalls: int = Field(0, description="Tosses that a cold or stalled launch kept out of the mean.")

    def worsening(self, better: Better | None) -> Worsening:
        """With no direction, a change either way is for the worse."""
        low, high = self.interval or (-math.inf, math.inf)
        likely = self.change
        if likely is None:  # the base is at zero
            rise = (self.new or 0) and math.copysign(math.inf, self.new or 0)
            likely = (low + high) / 2 if self.interval else rise
        if not better:
            return Worsening(max(low, -high, 0), abs(likely), max(high, -low))
        return (
            Worsening(low, likely, high) if better == "lower" else Worsening(-high, -likely, -low)
        )


class Finding(Evidence):
    """The verdict on one series, with its evidence. `verdict/rule.py` makes it."""

    verdict: Verdict = "inconclusive"
    reason: Cause | None = Field(None, description="The limit or other rule that decided it.")
    ending: Ending = Field("decided", description="Why it is inconclusive, where it is.")
    is_cleared: bool = Field(True, description="Whether it may pass though it is inconclusive.")
    note: str = Field("", description="Its reason and its cause in words, for people.")

    @property
    def is_of_means(self) -> bool:
        """Whether today's rule made it in a paired run. Earlier releases stored no margin."""
        return self.margin is not None


def relative_change(old: float | None, new: float | None) -> float | None:
    change = (new / old - 1) * math.copysign(1, old) if old and new is not None else math.inf
    return change if math.isfinite(change) else None

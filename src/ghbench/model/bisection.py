"""What a bisection has measured, and what it has found."""

from typing import Literal

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.outputs import NamedOutput
from ghbench.model.result import Series


class Candidate(Model):
    """A commit, or a value of `--over`."""

    name: str
    subject: str = ""
    author: str = ""
    pull_request: int | None = None
    is_commit: bool = True

    @property
    def short(self) -> str:
        return self.name[:7] if self.is_commit else self.name


class Trial(Model):
    """One paired run of two candidates, which go by their places in the range."""

    old: int
    new: int
    is_proof: bool = Field(False, description="It ran until it was decided, and was no glance.")
    verdict: Literal["moved", "same", "open"] = "open"
    ratios: list[float] = Field(default_factory=list, description="log(new / old) of each pair.")
    change: float | None = None
    interval: tuple[float, float] | None = None
    note: str = ""
    broken: dict[int, str] = Field(default_factory=dict, description="Why a side did not run.")
    launches: int = 0
    launch_seconds: float = 0
    build_seconds: float = 0

    def forwards(self) -> "Trial":
        """It from the earlier candidate to the later. A step back is proven the other way round."""
        if self.old < self.new:
            return self
        change, high, low = (
            None if each is None or each <= -1 else 1 / (1 + each) - 1
            for each in (self.change, *(self.interval or (None, None)))
        )
        interval = None if low is None or high is None else (low, high)
        turned = {"old": self.new, "new": self.old, "ratios": [-each for each in self.ratios]}
        return self.model_copy(update=turned | {"change": change, "interval": interval})


class Culprit(Model):
    candidates: list[str] = Field(description="One, unless some were skipped or time ran out.")
    change: float | None = Field(description="new / old - 1")
    interval: tuple[float, float] | None = None
    is_proven: bool = True
    parent: str = Field(description="What the last candidate was measured against.")
    subject: str = ""
    author: str = ""
    pull_request: int | None = None
    difference: str = Field("", description="How it changed an output.")


class OtherStep(Culprit):
    """A proven step that is not why the ends differ."""

    cancels: str | None = Field(None, description="The candidate whose step is its opposite.")


class Blame(Model):
    """A proven culprit, as a history keeps it."""

    series: Series
    bad: str
    culprit: Culprit


class Bisection(Model):
    status: Literal["found", "no_change", "undecided"]
    good: str
    bad: str
    series: Series | None = None
    output: NamedOutput | None = Field(None, description="What it followed in place of a series.")
    change: float | None = Field(None, description="From the good end to the bad one.")
    interval: tuple[float, float] | None = None
    culprits: list[Culprit]
    other_steps: list[OtherStep] = Field(default_factory=list)
    launches: int
    builds: int
    skipped: dict[str, str] = Field(description="Why each candidate that was left out did not run.")
    reason: str = Field("", description="Why it is undecided.")
    also_changed: list[str] = Field(default_factory=list)

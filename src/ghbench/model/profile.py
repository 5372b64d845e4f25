"""One capture of a profiler, and what several say of a change."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from ghbench.model.base import Model

PartKind = Literal["kernel", "operator", "function"]


@dataclass
class Profile:
    """The time of each part by name. No moment of a thread or a stream is in two parts."""

    kind: PartKind
    seconds: dict[str, float] = field(default_factory=lambda: defaultdict(float))
    calls: Counter[str] = field(default_factory=Counter)  # empty where it only takes samples
    operators: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    # The time of each caller with all that it calls, by its name and its package.
    under: dict[tuple[str, str], float] = field(default_factory=lambda: defaultdict(float))
    has_unit: bool = True  # or else the times are weights, whose unit is guessed from all captures
    outside: float | None = None  # seconds in no part, where the format shows them
    notes: list[str] = field(default_factory=list)

    def add(self, name: str, seconds: float, calls: int = 1) -> None:
        self.seconds[name] += seconds
        self.calls[name] += calls

    def include(self, other: "Profile") -> None:
        """Adds another file of the same capture, such as another rank's."""
        for name, seconds in other.seconds.items():
            self.seconds[name] += seconds
        for launched, seconds in other.operators.items():
            self.operators[launched] += seconds
        for caller, seconds in other.under.items():
            self.under[caller] += seconds
        self.calls.update(other.calls)
        if other.outside is not None:
            self.outside = (self.outside or 0) + other.outside
        self.notes += other.notes


class Amount(Model):
    """Seconds per capture. `old` is null where there is no baseline."""

    old: float | None
    new: float

    @property
    def increase(self) -> float:
        return self.new - (self.old or 0)


class Part(Amount):
    name: str
    operator: str = Field("", description="The operator that launched most of a kernel's time.")
    old_calls: float | None = None
    new_calls: float | None = None
    share: float | None = Field(None, description="Of the change, or with no baseline of the time.")
    state: Literal["new", "gone"] | None = None


class Explanation(Model):
    """Where the time of a change went."""

    kind: PartKind
    parts: list[Part] = Field(description="Those beyond the noise, the largest increase first.")
    callers: list[Part] = Field(
        default_factory=list,
        description="Under which the time grew, each with all that it calls. They may overlap.",
    )
    total: Amount
    unaccounted: Amount = Field(description="The time that is in none of `parts`.")
    outside: Amount | None = Field(None, description="Of that: an idle GPU, or no operator.")
    old_captures: int
    new_captures: int
    is_noise_known: bool
    drift: float = Field(0.0, description="How far apart the speeds were that were evened out.")
    left_out: int = Field(0, description="Parts that differ too, and are not stored.")
    notes: list[str] = Field(default_factory=list)

    @property
    def whole(self) -> float:
        """What the shares are of: the change or, with no baseline, the time that is in parts."""
        idle = self.outside.new if self.outside and self.total.old is None else 0
        return self.total.increase - idle

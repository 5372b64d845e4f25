"""What a paired run found of an output: its summary, and never its values."""

from typing import Literal

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.params import Params, case_name

OutputStatus = Literal["differs", "missing", "varies", "same", "new"]  # the worst first
DIFFERING_OUTPUTS = "differing-outputs"  # the folder beside the run file
# These quote an output, so they enter neither the history nor a comment.
QUOTING = {"diff", "curves"}


class Extreme(Model):
    error: float | None = Field(description="null where it is infinite.")
    index: list[int]
    reference: str
    candidate: str


class Closeness(Model):
    elements: int
    atol: float
    rtol: float
    mismatched: int = 0
    share: float = 0
    non_finite: int = Field(0, description="Of the mismatched, where NaN or infinity differs.")
    error_to_tolerance: float | None = Field(0, description="The largest. null if infinite.")
    largest_absolute: Extreme | None = None
    largest_relative: Extreme | None = None
    passing_atol: float | None = Field(None, description="With the same rtol.")
    passing_rtol: float | None = Field(None, description="With the same atol.")

    @property
    def summary(self) -> str:
        return f"{self.mismatched:,} of {self.elements:,} ({self.share:.1%}) differ"


class Curves(Model):
    """A sequence on both sides, at some of its steps. null is a value that is absent or NaN."""

    of: str = Field(description="What a point is.")
    steps: list[int]
    base: list[float | None]
    head: list[float | None]


class NamedOutput(Model):
    name: str
    params: Params = Field(default_factory=dict)
    case: str

    @property
    def label(self) -> str:
        return case_name(self.name, self.params)


class OutputFinding(NamedOutput):
    status: OutputStatus
    gate: bool | None = Field(
        description="Whether a difference fails. null: a test returned it, and nobody asked."
    )
    part: str = Field("", description="Where in a list or a dict it differs.")
    step: int | None = Field(None, description="At which a sequence parts, counted from 0.")
    note: str = ""
    closeness: Closeness | None = None
    variation: float = Field(0, description="How far the base is from itself, as a share.")
    launches: int = Field(0, description="Head's launches that were compared.")
    differing: int = Field(0, description="Those that were further off than any of the base's.")
    is_blank: bool = Field(False, description="It is zeros, NaN or empty, and so shows nothing.")
    diff: str = ""
    curves: Curves | None = None

    @property
    def is_changed(self) -> bool:
        return self.status in ("differs", "missing")

    @property
    def fails(self) -> bool:
        return self.is_changed and bool(self.gate)

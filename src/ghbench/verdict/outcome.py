"""A series with its verdict, and the first level of the gate that this fails."""

from ghbench.model.result import Series
from ghbench.model.verdict import FailOn, Finding


class Outcome(Finding, Series):
    """The verdict on one series. If it cannot fail a job, `gate` is false."""

    spread: float | None = None
    baseline_commit: str | None = None

    @property
    def is_suspect(self) -> bool:
        """Whether it regressed by history or repeats, which cancel no noise between runs."""
        return self.verdict == "regressed" and self.evidence in ("history", "repeats")

    @property
    def is_slower(self) -> bool:
        """Whether it passes, although it is surely slower."""
        return self.is_cleared and self.reason is not None and self.reason.kind == "slower"

    @property
    def fails_from(self) -> FailOn | None:
        if self.verdict == "missing":
            return "error"
        if not self.gate or self.verdict not in ("regressed", "inconclusive"):
            return None
        if self.is_suspect or (self.ending == "incomparable" and self.evidence == "history"):
            return "suspect"
        if self.verdict == "regressed" or not self.is_cleared:
            return "regression"
        return "suspect" if self.evidence == "paired" else None


def outcome_of(
    series: Series, finding: Finding, spread: float | None = None, commit: str | None = None
) -> Outcome:
    is_shown_only = finding.reason and finding.reason.kind in ("ungated", "undirected", "absent")
    fields = series.series_fields() | {"gate": not is_shown_only or finding.verdict == "missing"}
    return Outcome(**fields, **dict(finding), spread=spread, baseline_commit=commit)

"""What --expect-faster asks of a run."""

from collections.abc import Sequence

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.result import Series
from ghbench.model.verdict import Finding
from ghbench.verdict.outcome import Outcome

_ROUNDING = 1e-12


class Expectation(Model):
    share: float
    is_met: bool = Field(description="Also that nothing regressed, and no output is in doubt.")
    proven: float | None = Field(description="The largest gain that is proven, as a share.")
    series: str = Field("", description="The series that has that gain.")

    @property
    def is_fast_enough(self) -> bool:
        return self.proven is not None and self.proven >= self.share


def proven_gain(series: Series, finding: Finding) -> float | None:
    """The least by which it is better. History and two separate runs prove nothing."""
    if finding.verdict != "improved" or finding.evidence not in ("paired", "exact"):
        return None
    worsening = finding.worsening(series.better)
    return _ROUNDING - (worsening.likely if finding.evidence == "exact" else worsening.most)


def expectation(share: float, outcomes: Sequence[Outcome], is_sound: bool) -> Expectation:
    gains = ((proven_gain(each, each), each.label) for each in outcomes if each.gate)
    proven, label = max(((g, label) for g, label in gains if g and g > 0), default=(None, ""))
    found = Expectation(share=share, is_met=False, proven=proven, series=label)
    return found.model_copy(update={"is_met": found.is_fast_enough and is_sound})

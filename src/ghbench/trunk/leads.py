"""A series that moved between two commits, and the command that bisects it."""

import math
import shlex
from typing import TYPE_CHECKING, NamedTuple

from ghbench.model.result import IMPORTED, Series
from ghbench.model.run import DEFAULT_MARGIN, Run

if TYPE_CHECKING:
    from ghbench.verdict.comparison import Comparison


class Lead(NamedTuple):
    good: str
    bad: str
    series: Series
    change: float | None
    arguments: list[str]  # what finds its suite and its history

    @property
    def inputs(self) -> dict[str, str]:
        """What the action `bisect` needs, beside the suite."""
        margin = min(DEFAULT_MARGIN, max(abs(self.change or math.inf) / 2, 0.005))
        return {
            "good": self.good,
            "bad": self.bad,
            "select": "" if self.series.case == IMPORTED else self.series.case,
            "metric": self.series.label,
            "testbed": self.series.testbed,
            "margin": f"{round(100 * margin, 1):g}%",
        }

    @property
    def command(self) -> str:
        own = self.inputs
        metric = self.series.metric if own["select"] == self.series.name else own["metric"]
        words = ["ghbench", "bisect", self.good[:12], self.bad[:12], "--metric", metric]
        words += ["--margin", own["margin"]] * (own["margin"] != f"{DEFAULT_MARGIN:.0%}")
        words += ["--testbed", own["testbed"]]  # or the culprit may be noted for another series
        return shlex.join([*words, *self.arguments, *["--", own["select"]] * bool(own["select"])])


def lead_in(comparison: "Comparison", run: Run) -> Lead | None:
    """The largest change for the worse since an earlier commit that history has measured."""
    worse = [each for each in comparison.having("regressed") if each.evidence != "paired"]
    known = [each for each in worse if each.baseline_commit not in (None, run.commit_sha)]
    if run.pr or comparison.accepted_by or not (known and run.commit_sha):
        return None
    worst = max(known, key=lambda each: abs(each.change or 0))
    shard = next(result.shard for result in run.results if result.key == worst.key)
    arguments = next(each.arguments for each in run.shards if each.name == shard)
    good = worst.baseline_commit or ""
    return Lead(good, run.commit_sha, worst, worst.change, [*arguments, *comparison.store])

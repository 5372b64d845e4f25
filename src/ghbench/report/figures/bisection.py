"""A bisection's measurements: how far each candidate lies from the good end."""

import math
import statistics
from collections.abc import Sequence

import numpy as np

from ghbench.model.bisection import Bisection, Candidate, Trial
from ghbench.model.result import Series, deviation
from ghbench.report.figures.panels import Panel, Trace
from ghbench.report.figures.style import LOOKS
from ghbench.report.figures.trends import TrendPanel
from ghbench.report.figures.value_axis import ValueAxis
from ghbench.stats import belief


def bisection_panel(
    series: Series, found: Bisection, candidates: Sequence[Candidate], trials: Sequence[Trial]
) -> Panel:
    forwards = map(Trial.forwards, trials)
    levels = belief.levels([belief.Observation(t.old, t.new, t.ratios) for t in forwards])
    blamed = {each.candidates[-1] for each in found.culprits if each.is_proven}

    def trace(label: str, look: int, places: list[int]) -> Trace:
        changes = [[100 * math.expm1(level) for level in levels[place]] for place in places]
        means, spreads = ([of(own) or 0 for own in changes] for of in (statistics.fmean, deviation))
        return Trace(label, LOOKS[look], places, np.array(means), np.array(spreads))

    culprits = [place for place in sorted(levels) if candidates[place].name in blamed]
    return TrendPanel(
        name="bisection",
        title=series.label,
        axis=ValueAxis(
            f"% from {candidates[0].short}", f"{series.better} is better", 1, False, reference=0
        ),
        x_label="commit" if candidates[0].is_commit else "value",
        ticks=[each.short for each in candidates],
        legend_title="",
        traces=[
            trace("mean and deviation of its pairs", 0, sorted(levels)),
            *(trace(f"culprit {candidates[place].short}", 1, [place]) for place in culprits),
        ],
    )

"""A race's candidates, best first."""

from ghbench.model.params import case_name, params_text
from ghbench.model.ranking import Ranking, Rankings
from ghbench.model.result import Series
from ghbench.report.figures.bars import BarPanel
from ghbench.report.figures.options import FigureOptions
from ghbench.report.figures.panels import Panel, Trace, panel_name
from ghbench.report.figures.style import LOOKS
from ghbench.report.figures.value_axis import ValueAxis

_MOST_PANELS, _MOST_BARS = 36, 60
_LOOKS = {"best": 2, "tied": 0, "undecided": 1, "worse": 4, "failed": 5}


def ranking_panels(found: Rankings) -> list[Panel]:
    measured = (r for r in found.rankings if any(c.estimate is not None for c in r.candidates))
    return list(map(_panel, measured))[:_MOST_PANELS]


def _panel(ranking: Ranking) -> Panel:
    shown = [each for each in ranking.candidates if each.estimate is not None][:_MOST_BARS]
    series = Series(**ranking.model_dump(exclude={"candidates"}))
    axis = ValueAxis.choose([series], [each.estimate or 0 for each in shown], FigureOptions())
    best, traces = abs(shown[0].estimate or 0), []
    for status, look in _LOOKS.items():
        if places := [n for n, each in enumerate(shown) if each.status == status]:
            intervals = (shown[n].interval or (0, 0) for n in places)
            reaches = axis.shown([best * (high - low) / 2 for low, high in intervals])
            values = axis.shown([shown[n].estimate for n in places])
            traces.append(Trace(status, LOOKS[look], places, values, reaches))
    name = case_name(ranking.benchmark, ranking.params)
    return BarPanel(
        name=panel_name("ranking", name),
        title=f"{name}: {ranking.metric}, with the interval of each change from the best",
        axis=axis,
        x_label="",
        ticks=[params_text(each.values) for each in shown],
        legend_title="",
        traces=traces,
    )

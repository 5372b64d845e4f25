"""Names a first step or a server's start that is far slower, although it is not gated."""

from ghbench.errors import abridge
from ghbench.model.result import START_METRICS, Result
from ghbench.model.run import Run
from ghbench.model.units import format_value
from ghbench.report.blocks import Block, Paragraph

_FAR_WORSE, _LEAST_SECONDS = 1.5, 0.05


def slow_starts(run: Run) -> list[Block]:
    slower = [
        f"{r.label} {format_value(r.paired.old, r.unit)} → {format_value(r.paired.new, r.unit)}"
        for r in run.results
        if r.paired and r.paired.old and r.paired.new and _is_far_worse(r)
    ]
    text = (
        f"Head starts far more slowly in every pair: {abridge(slower, 3)}. That is not gated, "
        "unless the metric has `gate: true`."
    )
    return [Paragraph(text)] if slower else []


def _is_far_worse(result: Result) -> bool:
    pairs = list(zip(result.base_values, result.values, strict=False))
    is_start = result.metric in START_METRICS and result.unit == "s" and not result.gate
    is_worse = all(new > max(old * _FAR_WORSE, old + _LEAST_SECONDS) for old, new in pairs)
    return is_start and len(pairs) > 1 and is_worse

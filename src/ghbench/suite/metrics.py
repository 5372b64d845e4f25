"""A benchmark's `metrics` key, applied to what a launch reported."""

from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase

from ghbench.errors import BadInput
from ghbench.model.result import IN_DOUBT, START_METRICS, Result, Rule
from ghbench.model.units import canonical_unit, infer_direction, parse_quantity
from ghbench.suite.schema import MetricSettings


def matches(glob: str, result: Result) -> bool:
    """Whether the glob fits the metric, or the benchmark and metric, as in `decode* value`."""
    names = (result.metric, f"{result.benchmark} {result.metric}")
    return (
        glob in names
        or fnmatchcase(names[0], glob)
        or (" " in glob and fnmatchcase(names[1], glob))
    )


def settings_for(result: Result, metrics: Mapping[str, MetricSettings]) -> MetricSettings:
    """A result's settings. A later entry overrides an earlier one, and naming a metric keeps it."""
    joined = MetricSettings()
    for glob, settings in metrics.items():
        if matches(glob, result):
            # A limit for `*` was not meant for what ghbench adds by itself.
            is_meant = (
                result.gate or result.metric not in START_METRICS or glob.endswith(result.metric)
            )
            keys = settings.model_dump(exclude_none=True, include=None if is_meant else {"keep"})
            joined = joined.model_copy(update=keys)
    return joined


def applied(results: Iterable[Result], metrics: Mapping[str, MetricSettings]) -> Iterator[Result]:
    for result in results:
        if not metrics:
            yield result
        elif (settings := settings_for(result, metrics)).keep:
            yield changed(result, settings)


def changed(result: Result, settings: MetricSettings) -> Result:
    metric, unit = settings.name or result.metric, result.unit or settings.unit or ""
    if settings.unit and canonical_unit(settings.unit)[0] != canonical_unit(unit)[0]:
        raise BadInput(
            f"`metrics` gives '{result.label}' the unit {settings.unit}, and it was reported in "
            f"{result.unit}. Narrow the glob"
        )
    rule = Rule(
        exact=bool(settings.exact),
        min=_limit(settings.min, unit, result),
        max=_limit(settings.max, unit, result),
        max_change=settings.max_change,
    )
    has_rule = rule != Rule() and settings.gate is not False
    is_settled = has_rule or settings.unit or settings.better or settings.gate is not None
    doubts = [each for each in result.warnings if is_settled and each.startswith(IN_DOUBT)]
    is_gated = has_rule or ((result.gate or bool(doubts)) and not settings.work)
    changes = {
        "warnings": [each for each in result.warnings if each not in doubts],
        "rule": rule if has_rule else None,
        "metric": metric,
        "unit": unit,
        "better": settings.better or result.better or infer_direction(metric, unit),
        "gate": is_gated if settings.gate is None else settings.gate,
    }
    return Result(**dict(result) | changes)


def _limit(text: str | None, unit: str, result: Result) -> float | None:
    if text is None:
        return None
    (value, own), stored = parse_quantity(text), canonical_unit(unit)[0]
    # A bare number beside a time or a size might mean the tool's unit, or ours.
    if own != stored and (own or stored.partition("/")[0] in ("s", "B", "FLOP")):
        raise BadInput(
            f"'{result.label}' is in {stored or 'no unit'}, and its limit is {text}. "
            "Give the limit a unit that fits"
        )
    return value

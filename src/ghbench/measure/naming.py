"""Makes what a launch reported into the case's series, with one value each."""

import statistics
from collections.abc import Iterator

from ghbench.errors import BadInput, suggest
from ghbench.measure.failure import CaseFailed
from ghbench.measure.launch import USAGE_METRICS
from ghbench.model.params import Params
from ghbench.model.result import DEFAULT_TESTBED, Result, SeriesKey, deviation
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied, matches
from ghbench.suite.plan import Plan


def as_series(
    reported: list[Result], case: Case, params: Params, plan: Plan, testbed: str
) -> list[Result]:
    """Repeats inside a launch understate the noise, so they count as its samples."""
    try:
        kept = [(r.key, new) for r in reported for new in applied([r], case.settings.metrics)]
    except BadInput as error:
        raise CaseFailed(str(error)) from None
    found: dict[SeriesKey, tuple[SeriesKey, Result]] = {}
    for source, result in kept:
        result.suite, result.case = plan.shard.suite, case.name
        # The case's params come first and win, so that two cases never share a series.
        result.params = params | result.params | params
        if plan.testbed or result.testbed == DEFAULT_TESTBED:
            result.testbed = plan.testbed or testbed
        first_source, first = found.setdefault(result.key, (source, result))
        if first_source != source:
            raise CaseFailed(
                f"two of its results both become '{first.label}'. Narrow a glob in `metrics`, "
                "or name the matrix's param differently from the tool's"
            )
        if first is not result:
            first.values += result.values
    for _, result in found.values():
        if len(result.values) > 1:
            result.samples, result.spread = result.values, deviation(result.values)
            result.values = [statistics.median(result.values)]
    return [result for _, result in found.values()]


def idle_globs(reported: list[Result], case: Case) -> Iterator[str]:
    """A warning for each glob under `metrics` that matches nothing."""
    for glob in case.settings.metrics if reported else ():
        is_ours = glob in (*USAGE_METRICS, "*") or glob.endswith("_ratio")
        if not (is_ours or any(matches(glob, result) for result in reported)):
            known = (result.metric for result in reported)
            yield f"`metrics`: nothing matches '{glob}'. {suggest(glob, known)}"

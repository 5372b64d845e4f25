"""Makes what a launch reported into the case's series, with one value each."""

import statistics
from collections.abc import Iterable, Iterator

from ghbench.errors import BadInput, suggest
from ghbench.measure.failure import CaseFailed
from ghbench.measure.launch import USAGE_METRICS
from ghbench.model.params import Params
from ghbench.model.result import DEFAULT_TESTBED, Result, SeriesKey, deviation
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied, matches, settings_for
from ghbench.suite.plan import Plan


def as_series(
    reported: list[Result], case: Case, params: Params, plan: Plan, testbed: str
) -> list[Result]:
    """Repeats inside a launch understate the noise, so they count as its samples."""
    try:
        kept = [(r.key, new) for r in reported for new in applied([r], case.settings.metrics)]
    except BadInput as error:
        raise CaseFailed(str(error)) from None
    _attach_work(reported, [result for _, result in kept], case)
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
        result.work = {name: [statistics.median(each)] for name, each in result.work.items()}
    return [result for _, result in found.values()]


def _attach_work(reported: list[Result], kept: list[Result], case: Case) -> None:
    """A count of work goes with the results of its own row, or else with all of the launch."""
    metrics = case.settings.metrics
    counts = [r for r in reported if metrics and r.values and settings_for(r, metrics).work]
    timed = _by_name(result for result in kept if result.gate)
    for result in kept if case.settings.run_for else ():
        result.work = {}  # in a fixed time, the faster side does more
    for count in counts:
        is_alone = count.name not in timed
        for result in kept if is_alone else timed[count.name]:
            result.work = result.work | {count.label if is_alone else count.metric: count.values}


def _by_name(results: Iterable[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.name, []).append(result)
    return groups


def unmet_limits(measured: list[Result], case: Case) -> list[str]:
    """The globs that set a limit and match nothing, so that the limit would hold nothing."""
    # A ratio comes later, and a peak of host memory is absent only where it is small.
    due = (g for g in case.due_metrics if not g.endswith("_ratio") and g != "peak_host_memory")
    return [glob for glob in due if not any(matches(glob, result) for result in measured)]


def idle_globs(reported: list[Result], case: Case) -> Iterator[str]:
    """A warning for each glob under `metrics` that matches nothing."""
    for glob in case.settings.metrics if reported else ():
        is_ours = glob in (*USAGE_METRICS, "*") or glob.endswith("_ratio")
        if not (is_ours or any(matches(glob, result) for result in reported)):
            known = (result.metric for result in reported)
            yield f"`metrics`: nothing matches '{glob}'. {suggest(glob, known)}"

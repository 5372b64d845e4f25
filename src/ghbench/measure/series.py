"""Makes what a launch reported into its case's series, with one value each."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

from ghbench.errors import BadInput, suggest
from ghbench.measure.launch import USAGE_METRICS
from ghbench.measure.outcomes import CaseFailed, Measurement
from ghbench.model.params import Params
from ghbench.model.result import DEFAULT_TESTBED, Result, Rule, SeriesKey, deviation
from ghbench.model.run import SideName
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied, matches, settings_for
from ghbench.suite.plan import Plan


class CaseSeries:
    """Names the results of all cases, and sees that no two cases share a series."""

    def __init__(self, plan: Plan, testbed: str):
        self._plan, self._testbed = plan, testbed
        self._params: dict[str, Params] = {}
        self._owners: dict[SeriesKey, str] = {}
        self._units: dict[tuple[SeriesKey, SideName], str] = {}
        self._matched: dict[str, set[str]] = defaultdict(set)
        self.add_params(plan.cases, plan.params)

    def add_params(self, cases: list[Case], params: Params) -> None:
        """Adds params that the suite does not give."""
        for case in cases:
            nodes = {"nodes": count} if (count := case.settings.node_count) > 1 else {}
            self._params[case.name] = case.params | params | nodes | case.params

    def results(self, case: Case, side: SideName, done: Measurement) -> list[Result]:
        reported = [result for run in done.readings for result in run.results]
        if side == "head":
            every = [*reported, *done.usage]
            found = (g for g in case.due_metrics if any(matches(g, result) for result in every))
            self._matched[case.name].update(found)
        named = {result.key: result for result in self._named(done.usage, case)}
        own = {result.key: result for result in self._named(reported, case)}
        results = [*own.values(), *(result for key, result in named.items() if key not in own)]
        for result in results:
            if (owner := self._owners.get(result.key, case.name)) != case.name:
                raise CaseFailed(
                    f"it reports '{result.label}', and so does the case '{owner}'. "
                    "Tell them apart with a param, in the matrix or under `results`"
                )
            if self._units.setdefault((result.key, side), result.unit) != result.unit:
                raise CaseFailed(f"'{result.label}' changed its unit between launches")
            result.disturbed = {0: done.disturbance} if done.disturbance else {}
        self._owners |= dict.fromkeys((result.key for result in results), case.name)
        return results

    def unmet_limits(self, case: Case) -> list[Result]:
        """A result with no value for each limit that has had nothing to hold."""
        # A ratio comes later, and a peak of host memory is absent only where it is small.
        exempt = {"peak_host_memory", *self._matched[case.name]}
        unmet = (g for g in case.due_metrics if g not in exempt and not g.endswith("_ratio"))
        absent = {
            "values": [],
            "rule": Rule(),
            "warnings": ["it has a limit, and was not reported"],
        }
        return [
            self._placed(
                Result.model_validate(absent | {"benchmark": case.benchmark, "metric": g}), case
            )
            for g in unmet
        ]

    def _placed(self, result: Result, case: Case) -> Result:
        result.suite, result.case, params = (
            self._plan.shard.suite,
            case.name,
            self._params[case.name],
        )
        # The case's params come first and win, so that two cases never share a series.
        result.params = params | result.params | params
        if self._plan.testbed or result.testbed == DEFAULT_TESTBED:
            result.testbed = self._plan.testbed or self._testbed
        return result

    def _named(self, reported: list[Result], case: Case) -> list[Result]:
        try:
            kept = [(r.key, new) for r in reported for new in applied([r], case.settings.metrics)]
        except BadInput as error:
            raise CaseFailed(str(error)) from None
        _attach_work(reported, [result for _, result in kept], case)
        found: dict[SeriesKey, tuple[SeriesKey, Result]] = {}
        for source, result in kept:
            first_source, first = found.setdefault(self._placed(result, case).key, (source, result))
            if first_source != source:
                raise CaseFailed(
                    f"two of its results both become '{first.label}'. Narrow a glob in `metrics`, "
                    "or name the matrix's param differently from the tool's"
                )
            if first is not result:
                first.values += result.values
        return [_with_one_value(result) for _, result in found.values()]


def _with_one_value(result: Result) -> Result:
    """The result with its median. Repeats in a launch understate noise, so they become samples."""
    if len(result.values) > 1:
        result.samples, result.spread = result.values, deviation(result.values)
        result.values = [statistics.median(result.values)]
    result.work = {name: [statistics.median(each)] for name, each in result.work.items()}
    return result


def _attach_work(reported: list[Result], kept: list[Result], case: Case) -> None:
    """Gives a count of work to the results of its own row, or else to all of the launch."""
    metrics, timed = case.settings.metrics, defaultdict(list)
    for result in kept:
        result.work = {} if case.settings.run_for else result.work  # the faster side does more
        if result.gate:
            timed[result.name].append(result)
    for count in (r for r in reported if metrics and r.values and settings_for(r, metrics).work):
        is_alone = count.name not in timed
        for result in kept if is_alone else timed[count.name]:
            result.work = result.work | {count.label if is_alone else count.metric: count.values}


def idle_globs(reported: list[Result], case: Case) -> Iterator[str]:
    """A warning for each glob under `metrics` that matches nothing."""
    for glob in case.settings.metrics if reported and not case.settings.capacity else ():
        is_ours = glob in (*USAGE_METRICS, "*") or glob.endswith("_ratio")
        if not (is_ours or any(matches(glob, result) for result in reported)):
            known = (result.metric for result in reported)
            yield f"`metrics`: nothing matches '{glob}'. {suggest(glob, known)}"

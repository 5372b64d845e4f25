"""One sample of a case's capacity: its client is run at the loads that the search chooses."""

import time
from dataclasses import dataclass, field

from ghbench import console
from ghbench.errors import BadInput, suggest
from ghbench.measure.outcomes import CaseFailed, Measurement, ServerDied
from ghbench.measure.side_runner import SideRunner
from ghbench.model.capacity import CAPACITY, CapacityRecord, Limit, Probe, Search
from ghbench.model.result import Result
from ghbench.model.run import Run
from ghbench.model.units import format_number, format_value
from ghbench.schedule.capacity import CapacitySearch, Crossing
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied, changed, matches
from ghbench.suite.schema import CapacitySettings, MetricSettings


@dataclass
class Capacities:
    """The searches of one case, which both sides share."""

    search: CapacitySearch
    record: CapacityRecord = field(default_factory=CapacityRecord)

    @classmethod
    def of(cls, settings: CapacitySettings, known: float | None) -> "Capacities":
        start, earlier = float(settings.start), [known] if known else []
        return cls(CapacitySearch(start, settings.start.isdecimal(), settings.max, earlier))

    def measure(self, case: Case, runner: SideRunner, name: str, seed: object) -> Measurement:
        sample, started = _Sample(case, runner, name, seed, self.record), time.monotonic()
        crossing = self.search.run(sample.ask)
        if sample.failure and not (sample.done or sample.has_refused):
            raise sample.failure  # its client may simply be broken
        probes, bracket = sample.probes, (crossing.passing, crossing.failing)
        binds = sample.binding.get(crossing.failing or 0, "")
        own = Search(side=runner.workspace.side.name, bracket=bracket, binds=binds, probes=probes)
        self.record.searches.append(own)
        result = Result(
            benchmark=case.benchmark,
            metric=CAPACITY,
            better="higher",
            values=[crossing.capacity],
            warnings=_bounds(crossing),
        )
        done = Measurement([Run(results=[result])], time.monotonic() - started)
        done.evidence = next((e.evidence for e in sample.done if e.disturbance), None)
        done.evidence = done.evidence or next((each.evidence for each in sample.done), None)
        done.start = next((each.start for each in sample.done if each.start), [])
        done.warnings = sample.warnings
        return done


@dataclass
class _Sample:
    case: Case
    runner: SideRunner
    name: str
    seed: object
    record: CapacityRecord
    probes: list[Probe] = field(default_factory=list)
    done: list[Measurement] = field(default_factory=list)
    binding: dict[float, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    failure: CaseFailed | None = None
    has_refused: bool = False  # a client ran, and said that its requests failed or were late

    def ask(self, load: float) -> float:
        self.probes.append(probe := Probe(load=load))
        text, seed = f"{load:.12g}", [self.seed, len(self.probes)]
        try:
            done = self.runner.measure(self.case, f"{self.name}-load-{text}", seed, load=text)
        except CaseFailed as failure:
            if self.runner.is_failed_start(failure):
                raise
            return self._failed(probe, failure)
        told = [each for run in done.readings for each in run.cases if each.failed]
        if told:
            self.runner.stop_server()
            return self._failed(probe, CaseFailed(told[0].message))
        self.done.append(done)
        return self._headroom(probe, [result for run in done.readings for result in run.results])

    def _failed(self, probe: Probe, failure: CaseFailed) -> float:
        """The runner has stopped the server, whose backlog nobody knows."""
        probe.failure = self.binding[probe.load] = str(failure)
        self.failure = failure
        self.has_refused |= type(failure) is CaseFailed
        if isinstance(failure, ServerDied):
            self.warnings.append("its server died under load, and was started anew")
        self._say(probe, f"beyond the limit, since {failure}")
        return 0

    def _headroom(self, probe: Probe, reported: list[Result]) -> float:
        settings = self.case.settings.capacity
        assert settings
        try:
            results = list(applied(reported, _all_kept(self.case)))
            found = [
                (limit, result)
                for glob, own in settings.limits.items()
                for result in _matching(glob, results)
                for limit in _limits(changed(result, own))
            ]
        except BadInput as error:
            raise CaseFailed(f"`capacity`: {error}") from None
        self.record.limits += [limit for limit, _ in found if limit not in self.record.limits]
        probe.values = {each.metric: each.value for each in results if each.value is not None}
        headroom, limit, result = min(
            ((0 if r.value is None else own.headroom(r.value), own, r) for own, r in found),
            key=lambda each: each[0],
        )
        self.binding[probe.load] = limit.metric
        value = "absent" if result.value is None else format_value(result.value, result.unit)
        self._say(
            probe, f"{limit.metric} {value}, {'within' if headroom >= 1 else 'beyond'} the limit"
        )
        if headroom < 1:  # what is still queued takes about as long as the last requests waited
            self.runner.let_drain(2 * max((r.value or 0) * (r.unit == "s") for r in results))
        return headroom

    def _say(self, probe: Probe, news: str) -> None:
        console.say(f"{self.case.name}: at load {format_number(probe.load)}, {news}")


def _all_kept(case: Case) -> dict[str, MetricSettings]:
    """Its names and units. A list under `metrics` must not drop what a limit is about."""
    return {glob: own for glob, own in case.settings.metrics.items() if own.keep}


def _matching(glob: str, results: list[Result]) -> list[Result]:
    if not (found := [result for result in results if matches(glob, result)]):
        known = suggest(glob, (result.metric for result in results))
        raise BadInput(f"the client reports no '{glob}'. {known}")
    return found


def _limits(result: Result) -> list[Limit]:
    bounds = {True: result.rule.max, False: result.rule.min} if result.rule else {}
    return [
        Limit(metric=result.metric, unit=result.unit, bound=bound, is_ceiling=is_ceiling)
        for is_ceiling, bound in bounds.items()
        if bound is not None
    ]


def _bounds(crossing: Crossing) -> list[str]:
    if crossing.passing is None:
        return [f"no load passes, down to {format_number(crossing.failing or 0)}"]
    if crossing.failing is None:
        load = format_number(crossing.passing)
        return [f"every load passes, so the capacity is at least {load}. Raise `max` to find it"]
    return []

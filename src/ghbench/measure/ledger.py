"""The shard as it grows, launch by launch."""

import statistics
from collections import defaultdict
from pathlib import Path

from ghbench import console
from ghbench.errors import BadInput, suggest
from ghbench.files import write_atomically
from ghbench.measure.failure import CaseFailed
from ghbench.measure.launch import USAGE_METRICS, Launch
from ghbench.model.params import ParamValue
from ghbench.model.ratios import ratios
from ghbench.model.result import DEFAULT_TESTBED, Result, SeriesKey
from ghbench.model.run import CaseRecord, Run
from ghbench.readers.findings import deviation, thin
from ghbench.suite.cases import Case
from ghbench.suite.metrics import applied, matches
from ghbench.suite.plan import Plan

RUN_FILE = "run.json"
_KILLED = "the job ended"


class Ledger:
    """Every planned case is in it from the start, so a killed job shows what it never reached."""

    def __init__(self, plan: Plan, folder: Path, testbed: str):
        self._plan, self._folder, self._testbed = plan, folder, testbed
        self.shard = plan.shard.model_copy()
        self.records = {
            case.name: CaseRecord(
                benchmark=case.benchmark,
                params=case.params,
                status="not-run",
                message=f"{_KILLED} before it was measured",
            )
            for case in plan.cases
        }
        self._reported: dict[str, CaseRecord] = {}
        self._launches: dict[SeriesKey, list[Result]] = defaultdict(list)
        self._launch_counts: dict[str, int] = defaultdict(int)

        self._warnings: dict[str, list[str]] = defaultdict(list)
        self._params = {case.name: case.params for case in plan.cases}
        self._started: dict[str, int] = {}

    def heading(self, case: Case) -> str:
        number = self._started.setdefault(case.name, len(self._started) + 1)
        return f"[{number}/{len(self._plan.cases)}] {case.name}"

    def add_params(self, cases: list[Case], params: dict[str, ParamValue]) -> None:
        """Params that only the machine can tell."""
        self._params |= {case.name: case.params | params | case.params for case in cases}

    def warn(self, case: Case, warning: str) -> None:
        self._warnings[case.name].append(warning)
        self._warn_if_unfinished(case, _KILLED)

    def add_launch(self, case: Case, launch: Launch) -> None:
        readings = launch.readings
        reported = [result for run in readings for result in run.results]
        self._warn_of_idle_globs(case, [*reported, *launch.usage])
        results = self._one_value_per_series(case, reported)
        has_news = any(result.values for result in results) or any(r.cases for r in readings)
        own = {result.key for result in results}
        results += [r for r in self._one_value_per_series(case, launch.usage) if r.key not in own]
        for result in results:
            earlier = self._launches.get(result.key)
            if earlier and earlier[0].case != case.name:
                raise CaseFailed(
                    f"it reports '{result.label}', and so does the case '{earlier[0].case}'. "
                    "Tell them apart with a param, in the matrix or under `results`"
                )
            if earlier and earlier[0].unit != result.unit:
                raise CaseFailed(f"'{result.label}' changed its unit between launches")
        for result in results:
            result.disturbed = {0: launch.disturbance} if launch.disturbance else {}
            self._launches[result.key].append(result)
        self._launch_counts[case.name] += 1

        record = self.records[case.name]
        record.launches += [launch.evidence] if launch.evidence else []
        if record.status == "not-run":  # a good launch does not clear a failed one
            record.status, record.message = "ok", ""
        for told in (told for run in readings for told in run.cases if told.status != "ok"):
            told.params = case.params | told.params
            is_all = (
                told.benchmark == case.benchmark and not reported and len(readings[0].cases) == 1
            )
            if is_all or told.name in self.records:
                record.status, record.message = told.status, told.message
            else:
                self._reported[told.name] = told
        self._warn_if_unfinished(case, _KILLED)
        if not has_news:
            raise CaseFailed("no results: every value that it reported is absent, or not picked")

    def _warn_of_idle_globs(self, case: Case, results: list[Result]) -> None:
        for glob in case.settings.metrics:
            is_ours = glob in USAGE_METRICS or glob.endswith("_ratio") or glob == "*"
            if results and not is_ours and not any(matches(glob, each) for each in results):
                known = (result.metric for result in results)
                self.warn(case, f"`metrics`: nothing matches '{glob}'. {suggest(glob, known)}")

    def _one_value_per_series(self, case: Case, results: list[Result]) -> list[Result]:
        """Repeats inside a launch understate the noise, so they count as its samples."""
        found: dict[SeriesKey, Result] = {}
        params = self._params[case.name]
        sources: dict[SeriesKey, SeriesKey] = {}
        try:
            kept = [(r.key, new) for r in results for new in applied([r], case.settings.metrics)]
        except BadInput as error:
            raise CaseFailed(str(error)) from None
        for own_key, result in kept:
            result.suite, result.case = self._plan.suite, case.name
            # The case's params come first and win, so that two cases never share a series.
            result.params = params | result.params | params
            if self._plan.testbed or result.testbed == DEFAULT_TESTBED:
                result.testbed = self._plan.testbed or self._testbed
            sources.setdefault(result.key, own_key)
            if (first := found.setdefault(result.key, result)) is not result:
                if sources[result.key] != own_key:
                    raise CaseFailed(
                        f"two of its results both become '{first.label}'. Narrow a glob in "
                        "`metrics`, or name the matrix's param differently from the tool's"
                    )
                first.values += result.values
        for result in found.values():
            if len(result.values) > 1:
                result.samples, result.spread = result.values, deviation(result.values)
                result.values = [statistics.median(result.values)]
        return list(found.values())

    def fail(self, case: Case, failure: CaseFailed) -> None:
        console.say(f"{self.heading(case)} failed: {failure}")
        record = self.records[case.name]
        record.status, record.message = failure.status, str(failure)
        record.exit_status, record.log_tail = failure.exit_status, failure.log_tail
        self._warn_if_unfinished(case, _KILLED)
        if failure.log:
            record.log = str(failure.log.relative_to(self._folder))
        self.save()

    def stop(self, reason: str) -> None:
        for case in self._plan.cases:
            if (record := self.records[case.name]).message.startswith(_KILLED):
                record.message = reason
            self._warn_if_unfinished(case, reason)

    def _warn_if_unfinished(self, case: Case, reason: str) -> None:
        record, done = self.records[case.name], self._launch_counts[case.name]
        unfinished = record.status == "ok" and done < case.settings.repeat
        record.warnings = list(dict.fromkeys(self._warnings[case.name]))
        if unfinished:
            record.warnings.append(f"{done} of {case.settings.repeat} launches: {reason}")

    def save(self) -> Run:
        by_case: dict[str, list[Result]] = {case.name: [] for case in self._plan.cases}
        for launches in self._launches.values():
            by_case[launches[0].case].append(self._joined(launches))
        results = []
        for case in self._plan.cases:
            results += by_case[case.name]
            if case.partner:
                partner_params = self.records[case.partner].params
                gated = [result for result in by_case[case.name] if result.gate]
                own = ratios(gated, case.params, by_case[case.partner], partner_params)
                named = {g: s for g, s in case.settings.metrics.items() if g.endswith("_ratio")}
                results += applied(own, named)
        run = Run(
            **self._plan.header.header_fields(),
            shards=[self.shard],
            results=results,
            cases=[*self.records.values(), *self._reported.values()],
        )
        write_atomically(self._folder / RUN_FILE, run.to_json())
        return run

    def _joined(self, launches: list[Result]) -> Result:
        spreads = [launch.spread for launch in launches if launch.spread is not None]
        warnings = dict.fromkeys(warning for launch in launches for warning in launch.warnings)
        total = self._launch_counts[launches[0].case]
        if len(launches) < total and launches[0].gate:
            warnings[f"only {len(launches)} of {total} launches reported it"] = None
        valued = [launch for launch in launches if launch.values]
        return Result(
            **launches[0].series_fields(),
            values=[launch.values[0] for launch in valued],
            disturbed={n: each.disturbance for n, each in enumerate(valued) if each.disturbed},
            spread=statistics.median(spreads) if spreads else None,
            samples=thin([sample for launch in launches for sample in launch.samples]),
            warnings=list(warnings),
        )


def explain_unfinished(run: Run, reason: str) -> None:
    """For a shard whose executor ended without knowing why."""
    for case in run.cases:
        if case.status == "not-run" and case.message.startswith("the job "):
            case.message = reason

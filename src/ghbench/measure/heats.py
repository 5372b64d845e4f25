"""A race's launches as heats: one for each ranked series, with what rules candidates out."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from math import inf

from ghbench.errors import BadInput, suggest
from ghbench.measure.shard_file import ShardFile
from ghbench.model.capacity import CAPACITY
from ghbench.model.params import Params, params_key, params_text
from ghbench.model.ranking import Ranking
from ghbench.model.result import Result
from ghbench.model.verdict import Evidence
from ghbench.outputs.two_sides import Given, TwoSides
from ghbench.report.causes import note_on
from ghbench.report.paired_outputs import finding_words
from ghbench.schedule.output_log import OutputLog
from ghbench.schedule.race import Heat, Objection
from ghbench.stats.estimates import mean_of
from ghbench.suite.cases import Case
from ghbench.suite.metrics import matches
from ghbench.suite.plan import Entry, Race
from ghbench.suite.sharing import grouped
from ghbench.verdict.outcome import outcome_of
from ghbench.verdict.rule import verdict_on

_ENOUGH_FOR_OUTPUTS = 4  # launches of a candidate, and of the one that it is held to


class Heats:
    def __init__(
        self, race: Race, entries: list[Entry], cases: Mapping[str, Case], shard: ShardFile
    ):
        self.cases = cases
        by_setting = grouped(entries, lambda entry: (entry.benchmark, params_key(entry.params)))
        self._settings = [_Setting(race, own, cases, shard) for own in by_setting.values()]

    def heats(self) -> dict[Hashable, Heat]:
        return {(n, k): h for n, each in enumerate(self._settings) for k, h in each.heats().items()}

    def entries_of(self, who: int, heats: Sequence[Hashable]) -> list[Entry]:
        numbers = sorted({key[0] for key in heats if isinstance(key, tuple)})
        return [e for n in numbers for e in self._settings[n].entries if e.candidate == who]

    def rankings(self) -> list[Ranking]:
        return [ranking for each in self._settings for ranking in each.rankings()]


@dataclass
class _Setting:
    """One benchmark with one setting of its other params, as each candidate runs it."""

    race: Race
    entries: list[Entry]
    cases: Mapping[str, Case]
    shard: ShardFile
    _heats: dict[Hashable, tuple[Result | None, Params, Heat]] = field(default_factory=dict)
    _metric: str | None = None
    _trusted: Entry | None = None
    _outputs: dict[int, tuple[TwoSides, OutputLog]] = field(default_factory=dict)
    _mistake: BadInput | None = None

    def heats(self) -> dict[Hashable, Heat]:
        self._update()
        if self._mistake:
            raise self._mistake
        return {key: heat for key, (_, _, heat) in self._heats.items()}

    def rankings(self) -> Iterator[Ranking]:
        self._update()
        first = self.entries[0]
        for series, params, heat in self._heats.values():
            about = (
                series.model_dump(include={"benchmark", "metric", "unit", "better"})
                if series
                else {}
            )
            usual = {"benchmark": first.benchmark, "metric": self.race.metric or ""}
            candidates = heat.ranked(self.race.candidates)
            yield Ranking(**usual | about, params=first.params | params, candidates=candidates)

    def _update(self) -> None:
        results = {e.candidate: self.shard.logs[e.case].results() for e in self.entries}
        ranked = {who: self._ranked(own) for who, own in results.items()}
        for own in ranked.values():
            for key, (series, params) in own.items():
                self._heats.pop(None, None)
                sign = -1 if series.better == "higher" else 1
                self._heats.setdefault(key, (series, params, Heat(sign, self.race.margin, {})))
        if not self._heats:  # until the first launch shows which series there are
            self._heats[None] = None, {}, Heat(1, self.race.margin, {})
        self._take_outputs()
        objections = {e.candidate: self._objection(e, results[e.candidate]) for e in self.entries}
        for key, (_, _, heat) in self._heats.items():
            heat.values = {
                who: own[key][0].clean_values or own[key][0].values if key in own else []
                for who, own in ranked.items()
            }
            absent = (
                e.candidate
                for e in self.entries
                if self.shard.logs[e.case].launches and not heat.values[e.candidate]
            )
            heat.objections = dict.fromkeys(absent, Objection("it reports no value for this")) | {
                who: each for who, each in objections.items() if each
            }

    def _ranked(self, results: list[Result]) -> dict[Hashable, tuple[Result, Params]]:
        """Its series of the metric, by what tells them apart within the launch."""
        if results and not (self._metric or self._mistake):
            self._choose_metric(results)
        own = [r for r in results if r.metric == self._metric and self._is_wanted(r)]
        varying = {n for r in own for n in r.params if len({o.params.get(n) for o in own}) > 1}
        keyed = ((r, {n: v for n, v in r.params.items() if n in varying}) for r in own)
        return {(r.benchmark, params_key(params)): (r, params) for r, params in keyed}

    def _is_wanted(self, result: Result) -> bool:
        return matches(self.race.metric, result) if self.race.metric else result.is_gated

    def _choose_metric(self, results: list[Result]) -> None:
        known = suggest(self.race.metric or "", (result.metric for result in results))
        if not (first := next(filter(self._is_wanted, results), None)):
            self._mistake = BadInput(f"there is no such series to rank by. Give --metric. {known}")
        elif not first.better:
            self._mistake = BadInput(
                f"the direction of {first.metric} is unknown. Set `better` for it under `metrics`"
            )
        else:
            self._metric = first.metric

    def _objection(self, entry: Entry, results: list[Result]) -> Objection | None:
        log, record = self.shard.logs[entry.case], self.shard.records.planned[entry.case]
        if failure := log.failures.get("head") or (record.status == "failed" and record.message):
            return Objection(failure)
        unmet = self.shard.series.unmet_limits(self.cases[entry.case]) if log.launches else []
        for result in (*results, *unmet):
            if result.metric == CAPACITY and result.values and not any(result.values):
                return Objection("no load passes")
            if result.rule and (broken := _broken_limit(result)):
                return Objection(broken, is_sure=len(log.launches) > 1)
        return self._on_outputs(entry)

    def _take_outputs(self) -> None:
        """Holds new outputs to those of the trusted candidate or, if that fails, the first."""
        logs, outputs = self.shard.logs, self.shard.outputs
        working = [
            e for e in self.entries if logs[e.case].delivered["head"] and not logs[e.case].failures
        ]
        preferred = sorted(working, key=lambda entry: entry.candidate != self.race.trusted)
        if not (trusted := self._trusted or next(iter(preferred), None)):
            return
        self._trusted, others = trusted, [each for each in self.entries if each is not trusted]
        for entry in (trusted, *others):
            own = outputs[entry.case]
            while own.unmatched:
                given = Given(own.unmatched.pop(0).by_key, 0, 0, False)
                for each in self.entries if given.outputs else ():
                    outputs[each.case].held_seed = 1  # only the same inputs give the same outputs
                for other in others if entry is trusted else [entry]:
                    case, rules = self.cases[other.case], outputs[other.case].read_rules
                    if other.candidate not in self._outputs:
                        self._outputs[other.candidate] = TwoSides(case, rules(), None), OutputLog()
                    sides, log = self._outputs[other.candidate]
                    log.add(sides.take("base" if entry is trusted else "head", given), 0, False)

    def _on_outputs(self, entry: Entry) -> Objection | None:
        if not (self._trusted and entry.candidate in self._outputs):
            return None
        sides, log = self._outputs[entry.candidate]
        rulings = {key: each.ruling(inf) for key, each in log.launches.items()}
        if not (output := next((each for each in sides.findings(rulings) if each.fails), None)):
            return None
        trusted = params_text(self.race.candidates[self._trusted.candidate])
        reason = f"its output {output.label} is not that of {trusted}: {finding_words(output)}"
        logs = [self.shard.logs[each.case] for each in (entry, self._trusted)]
        is_sure = all(len(each.launches) >= _ENOUGH_FOR_OUTPUTS or each.failures for each in logs)
        return Objection(reason, is_sure, self._trusted.candidate)


def _broken_limit(result: Result) -> str:
    mean = mean_of(result.values, -1 if result.better == "higher" else 1) if result.values else None
    finding = verdict_on(result, Evidence(new=mean, shows="new" if result.values else "absent"))
    is_broken = finding.verdict == "regressed" or not finding.is_cleared
    return f"{result.metric}: {note_on(outcome_of(result, finding))}" if is_broken else ""

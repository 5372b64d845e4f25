"""The launches of one series, and the result that they add up to."""

import statistics
from collections import defaultdict
from dataclasses import dataclass, field

from ghbench.model.result import Result
from ghbench.readers.findings import thin


@dataclass
class SeriesLog:
    first: Result
    is_closed: bool = False
    # By round. A plain run's launches are all in round 0.
    _head: dict[int, list[Result]] = field(default_factory=lambda: defaultdict(list))
    _base: dict[int, list[Result]] = field(default_factory=lambda: defaultdict(list))
    _joined: Result | None = None

    def add(self, launch: Result, side: str, round: int) -> None:
        if not self.is_closed:
            (self._base if side == "base" else self._head)[round].append(launch)
            self._joined = None

    def result(self, expected: int) -> Result:
        """Whole rounds come first, so that `values` and `base_values` run in parallel."""
        self._joined = self._joined or self._join()
        reported = len(self._head.get(0, ()))
        if self.first.gate and 0 < reported < expected and len(self._head) == 1:
            warning = f"only {reported} of {expected} launches reported it"
            return self._joined.model_copy(update={"warnings": [*self._joined.warnings, warning]})
        return self._joined

    def _join(self) -> Result:
        head, base = _with_values(self._head), _with_values(self._base)
        whole = [number for number in head if len(head[number]) == len(base.get(number, ())) == 2]
        ours = [each for n in sorted(head, key=lambda n: n not in whole) for each in head[n]]
        theirs = [each for number in (whole if ours else base) for each in base[number]]
        disturbed = {n: each.disturbance for n, each in enumerate(ours) if each.disturbed}
        disturbed |= {
            n: each.disturbance for n, each in enumerate(theirs) if each.disturbed and ours
        }
        launches = [each for own in self._head.values() for each in own]
        spreads = [each.spread for each in launches if each.spread is not None]
        return Result(
            **self.first.series_fields(),
            rule=self.first.rule,
            values=[each.values[0] for each in ours],
            base_values=[each.values[0] for each in theirs],
            disturbed=disturbed,
            spread=statistics.median(spreads) if spreads else None,
            samples=thin([sample for each in launches for sample in each.samples]),
            warnings=list(dict.fromkeys(warning for each in launches for warning in each.warnings)),
        )


def _with_values(rounds: dict[int, list[Result]]) -> dict[int, list[Result]]:
    return {number: [each for each in own if each.values] for number, own in rounds.items()}

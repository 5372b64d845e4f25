"""The commands that would continue a series' history under the name or unit that it has now."""

import glob
import math
import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ghbench.model.result import Result, Series
from ghbench.model.trend import Trend
from ghbench.model.units import canonical_unit

_MOST_PAIRS = 250_000
_ALIKE = math.log(1.5)  # how far the last value may be from the new one
_PREFIXES = {"s": "n u m", "B": "k M G Ki Mi Gi", "FLOP": "M G T"}


def renames(gone: Sequence[Trend], added: Sequence[Result], store: list[str]) -> Iterator[str]:
    """A command for each series that went, if one new series is most like it in name and value."""
    if not 0 < len(gone) * len(added) <= _MOST_PAIRS:
        return
    news = [_words(each) for each in added]
    claims: dict[int, list[tuple[float, Series, str]]] = defaultdict(list)
    for trend in gone:
        old = _words(trend.series)
        likeness = [(len(old & new) - 1) / len(old | new) for new in news]
        if (place := _sole_best(likeness)) is None:
            continue
        was, now = trend.series, added[place]
        is_near = (was.suite, was.testbed) == (now.suite, now.testbed) or was.label == now.label
        if is_near and (unit := _true_unit(trend.values[-1], now)) is not None:
            claims[place].append((likeness[place], was, "" if unit == was.unit else unit))
    for place, rivals in claims.items():
        if (best := _sole_best([score for score, *_ in rivals])) is not None:
            _, was, unit = rivals[best]
            yield shlex.join([*_command(was, added[place], unit), *store])


def _words(series: Series) -> set[str]:
    """Its words and their starts, and one for its place, which alone makes no two alike."""
    words = re.findall(r"[^\W_]+", series.label.lower())
    return {*words, *(word[:3] for word in words), f"{series.suite} {series.testbed}"}


def _sole_best(scores: list[float]) -> int | None:
    return scores.index(best) if (best := max(scores)) > 0 and scores.count(best) == 1 else None


def _true_unit(stored: float, new: Result) -> str | None:
    """The multiple of the new unit in which the stored number is nearest to the new value."""
    if not new.value or stored / new.value <= 0:
        return new.unit if stored == new.value else None
    prefixes = _PREFIXES.get(new.unit.partition("/")[0], "").split()
    units = [new.unit, *(prefix + new.unit for prefix in prefixes)]
    gaps = {unit: abs(math.log(stored * canonical_unit(unit)[1] / new.value)) for unit in units}
    return nearest if gaps[nearest := min(gaps, key=gaps.__getitem__)] < _ALIKE else None


def _command(old: Series, new: Series, unit: str) -> Iterator[str]:
    was, now = (dict(s.key.params) | {"metric": s.metric, "testbed": s.testbed} for s in (old, new))
    was, now = was | {"suite": old.suite}, now | {"suite": new.suite}
    yield from ("ghbench", "history", "rename", glob.escape(old.benchmark))
    yield from [new.benchmark] * (new.benchmark != old.benchmark)
    for name, value in was.items():
        if name not in ("testbed", "suite") or value != now[name]:
            yield from ("--where", f"{name}={glob.escape(value)}")
    for name in was | now:
        if was.get(name) != now.get(name):
            yield from ("--to", f"{name}={now.get(name, '')}")
    yield from ["--unit", unit] * bool(unit)

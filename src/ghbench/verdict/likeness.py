"""Whether two sides did the same work on the same device, so that their timings compare."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ghbench.model.result import Series
from ghbench.model.units import format_number
from ghbench.stats.signs import sign_of_change
from ghbench.stats.verdict import SMALLEST_CHANGE

Work = Mapping[str, list[float]]

# Params under which tools report where they ran, or how much they did.
_CIRCUMSTANCES = {"backend", "device", "gpu", "gpus", "arch", "ranks"}
_CIRCUMSTANCES |= {"num_prompts", "input_len", "output_len", "n_prompt", "n_gen", "tokens"}
_LOOKS = 20  # it is asked again after every round


def work_difference(old: Iterable[Work], new: Iterable[Work], risk: float) -> str:
    """A sentence on how the sides' work differs, if by more than their launches do, or ""."""
    before, after = _pooled(old), _pooled(new)
    for name in (name for name in before if name in after):
        if sign_of_change(before[name], after[name], SMALLEST_CHANGE, risk / _LOOKS):
            was, now = (format_number(statistics.median(each[name])) for each in (before, after))
            return f"the sides did different work: {name} {was} → {now}"
    return ""


def _pooled(launches: Iterable[Work]) -> dict[str, list[float]]:
    pooled: dict[str, list[float]] = defaultdict(list)
    for work in launches:
        for name, amounts in work.items():
            pooled[name] += amounts
    return {name: amounts for name, amounts in sorted(pooled.items()) if amounts}


def counterparts(gone: Sequence[Series], added: Sequence[Series]) -> Iterator[tuple[int, int, str]]:
    """The indices of a series that went and of the one that it became, and what differs."""
    places = {_without_circumstances(series): index for index, series in enumerate(gone)}
    for index, new in enumerate(added):
        if (place := places.get(_without_circumstances(new))) is not None:
            was, now = ({"device": s.testbed} | dict(s.key.params) for s in (gone[place], new))
            changes = (
                f"{name} {was.get(name, 'none')} → {now.get(name, 'none')}"
                for name in {**was, **now}
                if was.get(name) != now.get(name)
            )
            yield place, index, f"the sides are not alike: {', '.join(changes)}"


def _without_circumstances(series: Series) -> object:
    """The series' key without its circumstances. A param that the matrix chose is not one."""
    chosen = series.case.split()
    params = (p for p in series.key.params if p[0] not in _CIRCUMSTANCES or "=".join(p) in chosen)
    return series.key._replace(params=tuple(params), testbed="")

"""Whether two sides did the same work on the same device, so that their timings compare."""

import statistics
from collections.abc import Iterator, Mapping, Sequence

from ghbench.model.result import Series
from ghbench.model.verdict import Cause
from ghbench.stats.repeats import interval_of_repeats
from ghbench.stats.verdict import SMALLEST_CHANGE

Work = Mapping[str, list[float]]

# Params under which tools report where they ran, or how much they did.
_CIRCUMSTANCES = {"backend", "device", "gpu", "gpus", "arch", "ranks"}
_CIRCUMSTANCES |= {"num_prompts", "input_len", "output_len", "n_prompt", "n_gen", "tokens"}


def work_difference(old: Work, new: Work, risk: float, unseen: float) -> Cause | None:
    """How two runs' work differs. With one launch a side, a count may vary by `unseen`."""
    for name in sorted(name for name in old if old[name] and new.get(name)):
        was, now = statistics.fmean(old[name]), statistics.fmean(new[name])
        if len(old[name]) == len(new[name]) == 1:
            differs = abs(now - was) > unseen * abs(was)
        else:
            low, high = interval_of_repeats(old[name], new[name], risk / 2)
            differs = max(low, -high) > SMALLEST_CHANGE
        if differs:
            return Cause(kind="other-work", names=(name,), amounts=(was, now))
    return None


def other_unit(old: Series, new: Series) -> Cause:
    names = tuple(f"'{each.unit}', {each.better}" for each in (old, new))
    return Cause(kind="other-unit", names=names)


def counterparts(
    gone: Sequence[Series], added: Sequence[Series]
) -> Iterator[tuple[int, int, Cause]]:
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
            yield place, index, Cause(kind="other-circumstances", names=tuple(changes))


def _without_circumstances(series: Series) -> object:
    """The series' key without its circumstances. A param that the matrix chose is not one."""
    chosen = series.case.split()
    params = (p for p in series.key.params if p[0] not in _CIRCUMSTANCES or "=".join(p) in chosen)
    return series.key._replace(params=tuple(params), testbed="")

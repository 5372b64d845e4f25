"""The captures of two sides to the parts that account for their difference."""

import statistics
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ghbench.errors import BadInput
from ghbench.model.profile import Amount, Explanation, Part, Profile
from ghbench.readers.profiles.names import stable_name
from ghbench.stats.captures import differences, has_grown, shows_noise

_STORED_PARTS, _STORED_NAME = 10, 400
_LEAST_PERIOD = 10_000  # no profile counts so many samples of its typical function
_LEAST_OF_A_CALLER, _MOST_CALLERS = 0.2, 8


def explain(old: Sequence[Profile], new: Sequence[Profile]) -> Explanation:
    """With no `old`, every part is listed. So is each that differs, if the noise is unknown."""
    captures, split = [*old, *new], len(old)
    if len(kinds := sorted({each.kind for each in captures})) > 1:
        raise BadInput(
            f"some of the profiles time {kinds[0]}s and others {kinds[1]}s. "
            "Capture them all with one profiler, on one kind of device"
        )
    names, columns = _columns(captures)
    units, guesses = _units(captures)
    seconds, calls = np.zeros((2, len(captures), len(names)))
    for row, capture in enumerate(captures):
        for name, value in capture.seconds.items():
            seconds[row, columns[name]] += value * units[row]
            calls[row, columns[name]] += capture.calls[name]

    speeds, is_listed = np.ones(len(captures)), np.ones(len(names), bool)
    if is_noise_known := shows_noise(len(old), len(new)):
        is_listed, speeds = differences(seconds, calls, split)
    elif old:
        is_listed = ~np.isclose(seconds[:split].mean(axis=0), seconds[split:].mean(axis=0), 1e-9, 0)
    seconds /= speeds[:, None]
    outside = np.array([each.outside or 0 for each in captures]) / speeds

    def amount(values: np.ndarray) -> Amount:
        return Amount(old=_mean(values[:split]) if old else None, new=_mean(values[split:]))

    total, operators = amount(seconds.sum(axis=1) + outside), _operators(captures, columns)
    parts = []
    for column in np.flatnonzero(is_listed).tolist():
        part = Part(name=names[column], **dict(amount(seconds[:, column])))
        part.operator = operators.get(column, "")
        part.state = "new" if part.old == 0 else "gone" if old and not part.new else None
        if all(each.calls for each in captures):
            counts = amount(calls[:, column])
            part.old_calls, part.new_calls = counts.old, counts.new
        parts.append(part)
    found = Explanation(
        kind=kinds[0],
        parts=sorted(parts, key=lambda part: -part.increase),
        total=total,
        unaccounted=amount(seconds[:, ~is_listed].sum(axis=1) + outside),
        outside=amount(outside) if all(each.outside is not None for each in captures) else None,
        old_captures=len(old),
        new_captures=len(new),
        is_noise_known=is_noise_known,
        drift=round(float(speeds.max() / speeds.min()) - 1, 3),
        notes=[*dict.fromkeys(note for each in captures for note in each.notes), *guesses],
    )
    is_slower = any(part.increase > 0 for part in parts) or (
        is_noise_known and has_grown(seconds.sum(axis=1), split)
    )
    if old and found.whole > 0 and is_slower:
        found.callers = _callers(captures, units / speeds, found)
    for part in (*found.parts, *found.callers):
        part.share = round(part.increase / found.whole, 4) if found.whole else None
    return found


def largest(explanation: Explanation, count: int) -> Explanation:
    """It with only so many parts: those that moved most, in either direction."""
    kept = sorted(explanation.parts, key=lambda part: -abs(part.increase))[:count]
    left_out = explanation.left_out + len(explanation.parts) - len(kept)
    parts = sorted(kept, key=lambda part: -part.increase)
    return explanation.model_copy(update={"parts": parts, "left_out": left_out}, deep=True)


def for_history(explanation: Explanation) -> Explanation:
    small = largest(explanation, _STORED_PARTS)
    for part in (*small.parts, *small.callers):
        part.name, part.operator = part.name[:_STORED_NAME], part.operator[:_STORED_NAME]
    return small


def _units(captures: Sequence[Profile]) -> tuple[np.ndarray, list[str]]:
    """The seconds in 1 of each capture's times. All that have no unit share one guess."""
    weights = [w for each in captures if not each.has_unit for w in each.seconds.values() if w]
    if not weights:
        return np.ones(len(captures)), []
    are_periods = statistics.median_high(weights) >= _LEAST_PERIOD
    scale, unit = (1e-9, "1 ns, as perf's periods") if are_periods else (0.01, "a sample at 100 Hz")
    note = f"Folded stacks have no unit. A weight of 1 is taken as {unit}; shares hold either way."
    return np.array([1 if each.has_unit else scale for each in captures]), [note]


def _callers(captures: Sequence[Profile], scales: np.ndarray, found: Explanation) -> list[Part]:
    """Those in whose calls much of the change lies. The narrowest with most of it is first."""
    split = found.old_captures
    if not all(each.under for each in captures):  # all of one side's would seem new
        return []
    grown: list[tuple[Part, str]] = []
    for name, package in dict.fromkeys(caller for each in captures for caller in each.under):
        under = scales * [each.under.get((name, package), 0) for each in captures]
        called = under - scales * [each.seconds.get(name, 0) for each in captures]
        is_much = called[split:].mean() - called[:split].mean() >= _LEAST_OF_A_CALLER * found.whole
        if is_much and (not found.is_noise_known or has_grown(under, split)):
            old, new = _mean(under[:split]), _mean(under[split:])
            grown.append((Part(name=name, old=old, new=new, state=None if old else "new"), package))
    # Two that each hold most of the change are nested, and the outer one only passes it on.
    narrowest: dict[str, Part] = {}
    grown.reverse()  # so that the inner of two equals comes first
    for part, package in sorted(grown, key=lambda each: each[0].new):
        if part.increase > found.whole / 2:
            narrowest.setdefault(package, part)
    lesser = [part for part, _ in grown if 0 < part.increase <= found.whole / 2]
    return [*narrowest.values(), *sorted(lesser, key=lambda part: -part.increase)][:_MOST_CALLERS]


def _columns(captures: Sequence[Profile]) -> tuple[list[str], dict[str, int]]:
    """The parts' names, and the column of each spelling. A lone spelling is kept as it is."""
    spellings = defaultdict(list)
    for name in dict.fromkeys(name for capture in captures for name in capture.seconds):
        spellings[stable_name(name)].append(name)
    names = [own[0] if len(own) == 1 else stable for stable, own in spellings.items()]
    return names, {name: column for column, own in enumerate(spellings.values()) for name in own}


def _operators(captures: Sequence[Profile], columns: dict[str, int]) -> dict[int, str]:
    seconds: dict[tuple[int, str], float] = defaultdict(float)
    for capture in captures:
        for (kernel, operator), value in capture.operators.items():
            seconds[columns[kernel], stable_name(operator)] += value
    return dict(sorted(seconds, key=seconds.__getitem__))  # the largest comes last, and stays


def _mean(values: np.ndarray) -> float:
    return float(f"{values.mean():.12g}")

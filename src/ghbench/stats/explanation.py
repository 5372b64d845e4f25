"""The captures of two sides to the parts that account for their difference."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ghbench.errors import BadInput
from ghbench.model.profile import Amount, Explanation, Part, Profile
from ghbench.readers.profiles.names import stable_name
from ghbench.stats.captures import differences, shows_noise

_STORED_PARTS, _STORED_NAME = 10, 400


def explain(old: Sequence[Profile], new: Sequence[Profile]) -> Explanation:
    """With no `old`, every part is listed. So is each that differs, if the noise is unknown."""
    captures, split = [*old, *new], len(old)
    if len(kinds := sorted({each.kind for each in captures})) > 1:
        raise BadInput(
            f"some of the profiles time {kinds[0]}s and others {kinds[1]}s. "
            "Capture them all with one profiler, on one kind of device"
        )
    names, columns = _columns(captures)
    seconds, calls = np.zeros((2, len(captures), len(names)))
    for row, capture in enumerate(captures):
        for name, value in capture.seconds.items():
            seconds[row, columns[name]] += value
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
        notes=list(dict.fromkeys(note for each in captures for note in each.notes)),
    )
    for part in found.parts:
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
    for part in small.parts:
        part.name, part.operator = part.name[:_STORED_NAME], part.operator[:_STORED_NAME]
    return small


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

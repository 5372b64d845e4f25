"""Holds one part of an output against the base's, step by step."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ghbench.model.outputs import Closeness, Curves
from ghbench.outputs.closeness import CHUNK, Array, Tally, Tolerance, other_form
from ghbench.outputs.launch_outputs import Parts, Stretch
from ghbench.outputs.tensor_files import Tensor
from ghbench.outputs.texts import text_difference
from ghbench.verdict.outputs import FAR, Distance

ByDtype = Callable[[str], Tolerance]
_MOST_POINTS, _SAMPLED = 300, 2048
_EXPONENTS = 1100  # more than float64 has on either side of 1


@dataclass
class Difference:
    distance: Distance
    step: int | None = None  # the first at which they part
    note: str = ""
    closeness: Closeness | None = None
    largest: float = 0  # error, as a share
    diff: str = ""


def difference(
    theirs: list[Stretch],
    ours: list[Stretch],
    steps: int,
    tolerance: ByDtype,
    is_sequence: bool,
    floor: Callable[[], float],
) -> Difference:
    """How the first `steps` steps differ."""
    tallies: dict[str, Tally] = {}
    other: Difference | None = None
    for step, count, old, new in _pieces(theirs, ours, steps):
        if other := _of_another_kind(step, count, old, new):
            break
        assert old and new
        if old.is_tensor:
            fresh = Tally(tolerance(old.dtype), old.first.dtype, floor)
            tally = tallies.setdefault(old.dtype, fresh)
            was, now = (own.steps(step, count) if is_sequence else own.first for own in (old, new))
            tally.take(was, now, step)
    wrong = [each for each in tallies.values() if each.first_mismatch is not None]
    worst = min(wrong, key=lambda each: each.first_mismatch or [], default=None)
    if not (tally_shown := worst or max(tallies.values(), key=lambda t: t.largest, default=None)):
        return other or Difference(Distance(0))
    if other and not worst:
        return other
    found, largest = tally_shown.result(), tally_shown.largest
    share = FAR if other or found.non_finite else 0
    if largest and not share:
        # Between the usual error and the largest, so that a bias shows, and so does one bad value.
        error = math.sqrt(math.sqrt(tally_shown.squares / found.elements) * largest)
        share = min(error, FAR)
    distance = Distance(share, agrees=not worst, is_nan=bool(found.non_finite))
    first = worst.first_mismatch[0] if worst and worst.first_mismatch and is_sequence else None
    return Difference(distance, first, found.summary if worst else "", found, largest)


def _pieces(
    theirs: list[Stretch], ours: list[Stretch], steps: int
) -> Iterator[tuple[int, int, Stretch | None, Stretch | None]]:
    """Ranges of steps in which neither side changes its form, with each side's stretch there."""
    edges = {edge for own in (*theirs, *ours) for edge in (own.step, own.step + own.count)}
    starts = sorted(edge for edge in edges if edge < steps)
    sides = [{each.step: each for each in own} for own in (theirs, ours)]
    current: list[Stretch | None] = [None, None]
    for start, end in zip(starts, [*starts[1:], steps], strict=False):
        going = (each if each and start < each.step + each.count else None for each in current)
        current = [own.get(start) or each for own, each in zip(sides, going, strict=True)]
        if any(current):
            yield start, end - start, current[0], current[1]


def _of_another_kind(
    step: int, count: int, old: Stretch | None, new: Stretch | None
) -> Difference | None:
    """A difference that no tolerance could allow."""
    far = Distance(FAR, agrees=False)
    if not (old and new):
        return Difference(far, step, f"only {'the base' if old else 'head'} has it")
    if old.is_tensor != new.is_tensor:
        return Difference(far, step, f"{old.dtype} became {new.dtype}")
    if old.is_tensor:
        other = other_form(old.first, new.first)
        return other and Difference(far, step, f"its {other[0].split('-')[0]} {other[1]}")
    for each in range(step, step + count):
        if found := text_difference(old.steps(each, 1), new.steps(each, 1)):
            return Difference(far, each, found.place, diff=found.diff)
    return None


def floor_of(part: list[Stretch]) -> float:
    """The lower quartile of its sizes, about. Huge values must not dwarf the others' errors."""
    counts = np.zeros(2 * _EXPONENTS, dtype=int)
    for chunk in _all_magnitudes(part, _SAMPLED):
        exponents = np.frexp(chunk[(chunk > 0) & (chunk < math.inf)])[1]
        counts += np.bincount(exponents + _EXPONENTS, minlength=len(counts))
    quartile = int(np.searchsorted(counts.cumsum(), counts.sum() / 4)) - _EXPONENTS
    return math.ldexp(1, min(max(quartile, -100), 100))


def has_nan(parts: Parts) -> bool:
    return any(np.isnan(chunk).any() for own in parts.values() for chunk in _all_magnitudes(own))


def _all_magnitudes(part: list[Stretch], most: int = CHUNK) -> Iterator[Array]:
    for each in part:
        yield from _magnitudes(each.steps(each.step, each.count), most) if each.is_tensor else ()


def _magnitudes(tensor: Tensor, most: int = CHUNK) -> Iterator[Array]:
    """Of at most so many elements in each chunk. An odd stride does not stay in one column."""
    wide = np.complex128 if tensor.dtype.kind == "c" else np.float64
    return (np.abs(chunk[:: len(chunk) // most | 1].astype(wide)) for chunk in tensor.chunks(CHUNK))


def _root_mean_square(tensor: Tensor) -> float:
    """Of the finite values."""
    total = count = 0.0
    for chunk in _magnitudes(tensor):
        finite = chunk if math.isfinite(chunk.max()) else chunk[np.isfinite(chunk)]
        total, count = total + float(np.einsum("i,i", finite, finite)), count + len(finite)
    return math.sqrt(total / count) if count else 0


def is_blank(part: list[Stretch], tolerance: ByDtype) -> bool:
    """Whether zeros would pass for it, wherever it is a number."""
    return not any(
        (chunk > (tolerance(each.dtype).atol if each.first.dtype.kind not in "biu" else 0)).any()
        for each in part
        for chunk in _magnitudes(each.steps(each.step, each.count))
    )


def curves(theirs: list[Stretch], ours: list[Stretch], marked: int | None) -> Curves | None:
    if not (theirs and ours and all(each.is_tensor for each in (*theirs, *ours))):
        return None
    last = max(own[-1].step + own[-1].count for own in (theirs, ours)) - 1
    steps = sorted({*range(0, last, last // _MOST_POINTS + 1), last, marked or 0})
    is_plain = all(
        math.prod(e.first.shape) == 1 and e.first.dtype.kind != "c" for e in theirs + ours
    )

    def point(own: list[Stretch], step: int) -> float | None:
        if not (found := next((e for e in own if e.step <= step < e.step + e.count), None)):
            return None
        tensor = found.steps(step, 1)
        value = float(next(tensor.chunks(1))[0]) if is_plain else _root_mean_square(tensor)
        return value if math.isfinite(value) else None

    base, head = ([point(own, step) for step in steps] for own in (theirs, ours))
    return Curves(of="value" if is_plain else "root mean square", steps=steps, base=base, head=head)

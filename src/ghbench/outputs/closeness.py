"""Compares two tensors of one shape and dtype, a chunk at a time."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ghbench.model.outputs import Closeness, Extreme
from ghbench.outputs.tensor_files import Tensor

CHUNK = 65_536  # small enough to stay in the CPU's cache
# The quick pass rounds, so what comes this near its tolerance is looked at again in float64.
_SURELY_CLOSE = 0.99

Array = NDArray[Any]
OtherForm = Literal["shape-differs", "dtype-differs"]


@dataclass(frozen=True)
class Tolerance:
    atol: float = 0.0
    rtol: float = 0.0
    bitwise: bool = False


def closeness(reference: Tensor, candidate: Tensor, tolerance: Tolerance) -> Closeness:
    tally = Tally(tolerance, reference.dtype)
    tally.take(reference, candidate)
    return tally.result()


def other_form(reference: Tensor, candidate: Tensor) -> tuple[OtherForm, str] | None:
    """What keeps two tensors from being compared element by element."""
    if reference.shape != candidate.shape:
        return "shape-differs", f"{[*reference.shape]} became {[*candidate.shape]}"
    if reference.native != candidate.native:
        return "dtype-differs", f"{reference.dtype.name} became {candidate.dtype.name}"
    return None


class Tally:
    """Adds up the errors of one tensor, or of a sequence of them."""

    def __init__(
        self, tolerance: Tolerance, dtype: np.dtype[Any], floor: Callable[[], float] | None = None
    ):
        """With a `floor`, it notes each error as a share of that plus its element's size."""
        self._floor = floor
        is_exact = tolerance.bitwise or dtype.kind in "biu"
        self._tolerance = Tolerance(bitwise=True) if is_exact else tolerance
        self._shape: tuple[int, ...] = ()
        self._offset = self._elements = self._mismatched = self._non_finite = 0
        self._ratio = self._atol = self._rtol = 0.0
        self._extremes: dict[str, tuple[float, Extreme]] = {}
        self.squares = self.largest = 0.0  # of those shares, also within the tolerance
        self.first_mismatch: list[int] | None = None

    def take(self, reference: Tensor, candidate: Tensor, offset: int = 0) -> None:
        """`offset` is where their first axis starts in the whole."""
        self._shape, self._offset = reference.shape, offset
        self._elements += math.prod(reference.shape)
        chunks = zip(reference.chunks(CHUNK), candidate.chunks(CHUNK), strict=True)
        with np.errstate(all="ignore"):
            for number, (theirs, ours) in enumerate(chunks):
                if theirs.tobytes() != ours.tobytes() and not self._is_surely_close(theirs, ours):
                    self._add(theirs, ours, number * CHUNK)

    def _index(self, place: int) -> list[int]:
        index = [int(n) for n in np.unravel_index(place, self._shape)]
        return [index[0] + self._offset, *index[1:]] if index else []

    def _note(self, errors: Array, sizes: Array) -> None:
        if self._floor:
            shares = np.divide(errors, np.add(sizes, self._floor(), out=sizes), out=sizes)
            self.squares += float(np.einsum("i,i", shares, shares))  # `dot` would start threads
            self.largest = max(self.largest, float(shares.max(initial=0)))

    def _is_surely_close(self, reference: Array, candidate: Array) -> bool:
        """Whether a quick test passes. NaN, infinity and overflow go the careful way instead."""
        if self._tolerance.bitwise or reference.dtype.kind == "c":
            return False
        if reference.dtype.itemsize < 4:
            reference, candidate = reference.astype(np.float32), candidate.astype(np.float32)
        error, size = candidate - reference, np.abs(reference)
        allowed = size * self._tolerance.rtol
        allowed += self._tolerance.atol
        np.abs(error, out=error)
        if is_close := (ratio := float(np.divide(error, allowed, allowed).max())) < _SURELY_CLOSE:
            self._note(error, size)
            self._ratio = max(self._ratio, ratio)
        return is_close

    def _add(self, reference: Array, candidate: Array, start: int) -> None:
        error, size = _errors(reference, candidate)
        allowed = self._tolerance.atol + self._tolerance.rtol * size
        wrong = _bits_differ(reference, candidate) if self._tolerance.bitwise else error > allowed
        ratios = np.where(error > 0, error / allowed, 0)
        self._ratio = max(self._ratio, math.inf if self._tolerance.bitwise else ratios.max())
        self._note(error[is_finite := np.isfinite(error)], size[is_finite])
        if not len(places := np.flatnonzero(wrong)):
            return
        if self.first_mismatch is None:
            self.first_mismatch = self._index(start + places[0])
        error, size = error[places], size[places]
        self._mismatched += len(places)
        self._non_finite += int(np.isinf(error).sum())
        self._atol = max(self._atol, (error - self._tolerance.rtol * size).max())
        self._rtol = max(self._rtol, np.nanmax(np.append((error - self._tolerance.atol) / size, 0)))
        for kind, errors in (("absolute", error), ("relative", np.where(error, error / size, 0))):
            worst = errors.argmax()
            if kind not in self._extremes or errors[worst] > self._extremes[kind][0]:
                place = places[worst]
                self._extremes[kind] = (
                    errors[worst],
                    Extreme(
                        error=_finite(errors[worst]),
                        index=self._index(start + place),
                        reference=str(reference[place]),
                        candidate=str(candidate[place]),
                    ),
                )

    def result(self) -> Closeness:
        elements, extremes = self._elements, {k: e for k, (_, e) in self._extremes.items()}
        can_pass = self._mismatched and not self._tolerance.bitwise
        return Closeness(
            elements=elements,
            atol=self._tolerance.atol,
            rtol=self._tolerance.rtol,
            mismatched=self._mismatched,
            share=self._mismatched / (elements or 1),
            non_finite=self._non_finite,
            error_to_tolerance=_finite(self._ratio),
            largest_absolute=extremes.get("absolute"),
            largest_relative=extremes.get("relative"),
            passing_atol=_rounded_up(self._atol) if can_pass else None,
            passing_rtol=_rounded_up(self._rtol) if can_pass else None,
        )


def _errors(reference: Array, candidate: Array) -> tuple[Array, Array]:
    """|a - b| and |reference|. NaN or infinity gives 0 where it matches, and else infinity."""
    if reference.dtype.kind in "biu":
        # In integers, since float64 cannot tell 2**63 from its neighbours.
        high, low = np.maximum(reference, candidate), np.minimum(reference, candidate)
        distance = high.astype(np.uint64) - low.astype(np.uint64)
        return distance.astype(np.float64), np.abs(reference.astype(np.float64))
    wide = np.complex128 if reference.dtype.kind == "c" else np.float64
    theirs, ours = reference.astype(wide), candidate.astype(wide)
    error, size = np.abs(ours - theirs), np.abs(theirs)
    if len(odd := np.flatnonzero(~(np.isfinite(theirs) & np.isfinite(ours)))):
        parts = [(part(theirs[odd]), part(ours[odd])) for part in (np.real, np.imag)]
        same = [(a == b) | (np.isnan(a) & np.isnan(b)) for a, b in parts]
        error[odd], size[odd] = np.where(same[0] & same[1], 0, np.inf), 0
    return error, size


def _bits_differ(reference: Array, candidate: Array) -> Array:
    theirs, ours = (each.view(np.uint8).reshape(len(each), -1) for each in (reference, candidate))
    return np.asarray((theirs != ours).any(axis=1))


def _finite(number: float) -> float | None:
    return float(number) if math.isfinite(number) else None


def _rounded_up(number: float) -> float | None:
    """The number rounded up to two digits, so that it can be typed, and still passes."""
    if not 1e-300 < number < 1e300:
        return None
    step = 10.0 ** (math.floor(math.log10(number)) - 1)
    return float(f"{math.ceil(number / step * (1 + 1e-9)) * step:.2g}")

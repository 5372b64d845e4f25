"""The files of cProfile.

`marshal` is unsafe on a stranger's bytes, so the few types that a profile holds are decoded here.
"""

import struct
from collections import defaultdict
from typing import Any

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.names import function_name, python_caller

_REMEMBER, _DEEPEST = 0x80, 5
_END = object()
_LEAST_OF_A_CALLER = 0.001  # of the time
_Function = tuple[str, int, str]


def recognises(head: bytes) -> bool:
    """Whether it starts as a dictionary whose first key has three members."""
    return head[:1] in (b"{", b"\xfb") and head[1:3] in (b")\3", b"\xa9\3", b"(\3", b"\xa8\3")


def read(content: bytes) -> Profile:
    profile = Profile("function")
    times: dict[_Function, float] = {}
    callers: dict[_Function, list[_Function]] = {}
    try:
        for (file, line, function), (_, calls, own, under, above) in _Decoder(content).value(0):
            if not (type(file) is type(function) is str and type(calls) is int):
                raise ValueError
            name = function if file == "~" else function_name(function, file)
            profile.add(name, max(float(own), 0), calls)
            times[file, line, function] = float(under)
            callers[file, line, function] = [(f, n, called) for (f, n, called), _ in above]
        _add_callers(profile, times, callers)
    except (ValueError, TypeError, IndexError, OverflowError, struct.error):
        raise BadInput(
            "it is cut off, or holds more than cProfile's statistics. "
            "Write it again with `python -m cProfile -o FILE`"
        ) from None
    return profile


def _add_callers(
    profile: Profile, times: dict[_Function, float], callers: dict[_Function, list[_Function]]
) -> None:
    """Of a file's functions with one name, such as `forward`, one inside another adds nothing."""
    least = _LEAST_OF_A_CALLER * sum(profile.seconds.values())
    counted: dict[tuple[str, str], set[_Function]] = defaultdict(set)
    for function in sorted(times, key=times.__getitem__, reverse=True):
        caller = times[function] >= least and python_caller(function[2], function[0])
        if caller and not (counted[caller] and counted[caller] & _above(function, callers)):
            counted[caller].add(function)
            profile.under[caller] += times[function]


def _above(function: _Function, callers: dict[_Function, list[_Function]]) -> set[_Function]:
    found: set[_Function] = set()
    newest = {function}
    while newest := {caller for each in newest for caller in callers.get(each, ())} - found:
        found |= newest
    return found


class _Decoder:
    def __init__(self, content: bytes):
        self._content, self._at = content, 0
        self._remembered: list[Any] = []

    def value(self, depth: int) -> Any:
        """The next value. A dictionary comes as pairs, so that nothing is ever hashed."""
        if depth > _DEEPEST:
            raise ValueError
        code, place = self._unpack("B"), len(self._remembered)
        if code & _REMEMBER:
            self._remembered.append(None)
        value = self._of_type(chr(code & ~_REMEMBER), depth + 1)
        if code & _REMEMBER:
            self._remembered[place] = value
        return value

    def _of_type(self, kind: str, depth: int) -> Any:
        match kind:
            case "r":
                return self._remembered[self._unpack("<I")]
            case "i" | "g":
                return self._unpack("<i" if kind == "i" else "<d")
            case "l":
                count = self._unpack("<I")
                if count > 4:
                    raise ValueError
                return sum(self._unpack("<H") << 15 * digit for digit in range(count))
            case "z" | "Z" | "a" | "A" | "u" | "t":
                size = self._unpack("B" if kind in "zZ" else "<I")
                return self._unpack(f"{size}s").decode(errors="replace")
            case ")" | "(":
                return [
                    self.value(depth) for _ in range(self._unpack("B" if kind == ")" else "<I"))
                ]
            case "{":
                return [(key, self.value(depth)) for key in iter(lambda: self.value(depth), _END)]
            case "0":
                return _END
        raise ValueError

    def _unpack(self, layout: str) -> Any:
        (value,) = struct.unpack_from(layout, self._content, self._at)
        self._at += struct.calcsize(layout)
        return value

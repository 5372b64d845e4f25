"""Folded stacks, as py-spy and the flame graph tools write them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.stacks import Frame, python_frame, sampled

_LINE = re.compile(r"(.*) (\d{1,30}(?:\.\d+)?)\s*")
_PYTHON_FRAME = re.compile(r"(.+?) \((.+\.py\w?|<.+>)(?::\d+)?\)")


def recognises(head: str) -> bool:
    lines = [line for line in head.splitlines()[:20] if line.strip() and line[0] != "#"]
    return bool(lines) and all(map(_LINE.fullmatch, lines[:-1] or lines))


def read(lines: Iterable[str]) -> Profile:
    profile = sampled(_stacks(lines))
    profile.has_unit = False
    return profile


def _stacks(lines: Iterable[str]) -> Iterator[tuple[list[Frame], float]]:
    frame = cache(_frame)
    for number, line in enumerate(lines, 1):
        if not line.strip() or line[0] == "#":
            continue
        if not (stack := _LINE.fullmatch(line)):
            raise BadInput(
                f"line {number} has no weight, so it is cut off or holds no folded stacks. "
                "Write each line as in `main;step;matmul 12`"
            )
        yield [frame(text) for text in stack[1].split(";")], float(stack[2])


def _frame(text: str) -> Frame:
    name = text.strip() or "[unknown]"
    if python := _PYTHON_FRAME.fullmatch(name):
        return python_frame(python[1], python[2])
    # Nothing tells whose a native function is, unless it is the kernel's or has no name.
    return Frame(name, None if name.endswith("]") else (name, name))

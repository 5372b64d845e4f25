"""Folded stacks, as py-spy and the flame graph tools write them."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.names import function_name

_LINE = re.compile(r"(.*) (\d{1,30}(?:\.\d+)?)\s*")
_PYTHON_FRAME = re.compile(r"(.+?) \((.+\.py\w?|<.+>)(?::\d+)?\)")
_LEAST_PERIOD = 10_000  # no profile counts so many samples of its rarest stack


def recognises(head: str) -> bool:
    lines = [line for line in head.splitlines()[:20] if line.strip() and line[0] != "#"]
    return bool(lines) and all(map(_LINE.fullmatch, lines[:-1] or lines))


def read(lines: Iterable[str]) -> Profile:
    """A stack's weight goes to its innermost frame."""
    weights: dict[str, float] = defaultdict(float)
    for number, line in enumerate(lines, 1):
        if not line.strip() or line[0] == "#":
            continue
        if not (stack := _LINE.fullmatch(line)):
            raise BadInput(
                f"line {number} has no weight, so it is cut off or holds no folded stacks. "
                "Write each line as in `main;step;matmul 12`"
            )
        frame = stack[1].rpartition(";")[2].strip() or "[unknown]"
        python = _PYTHON_FRAME.fullmatch(frame)
        weights[function_name(python[1], python[2]) if python else frame] += float(stack[2])
    are_periods = min(filter(None, weights.values()), default=0) >= _LEAST_PERIOD
    scale, unit = (1e-9, "1 ns, as perf's periods") if are_periods else (0.01, "a sample at 100 Hz")
    note = f"Folded stacks have no unit. A weight of 1 is taken as {unit}; shares hold either way."
    profile = Profile("function", notes=[note])
    profile.seconds.update((name, weight * scale) for name, weight in weights.items())
    return profile

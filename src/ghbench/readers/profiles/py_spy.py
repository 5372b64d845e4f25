"""The Chrome traces of py-spy, in which each frame begins and ends with an event of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import TextIO

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.readers.profiles.stacks import Frame, python_frame, sampled
from ghbench.readers.profiles.trace_events import MICROSECOND, START, TraceEvents

_CATEGORY = re.compile(r'"cat"\s*:\s*"py-spy"')


def recognises(head: str) -> bool:
    return bool(START.match(head) and _CATEGORY.search(head))


def read(file: TextIO) -> Profile:
    try:
        return sampled(_stacks(TraceEvents(file)))
    except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError):
        raise BadInput("its events are not as py-spy writes them. Record it again") from None


def _stacks(events: TraceEvents) -> Iterator[tuple[list[Frame], float]]:
    stacks: dict[object, list[Frame]] = defaultdict(list)
    since: dict[object, float] = {}
    frame = cache(python_frame)
    for event in (event for batch in events.batches() for event in batch):
        thread, moment = (event["pid"], event["tid"]), float(event["ts"])
        if (stack := stacks[thread]) and moment != since[thread]:
            yield stack, (moment - since[thread]) * MICROSECOND
        since[thread] = moment
        if event["ph"] == "B":
            stack.append(frame(event["name"], event["args"]["filename"]))
        elif event["ph"] == "E":
            stack.pop()

"""Entries that a harness names alike, although they need not measure the same thing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ghbench.readers.identity import alike, tell_apart


@dataclass
class Entry:
    name: str
    params: dict[str, object]
    measured: Any
    extras: dict[str, object] = field(default_factory=dict)  # params only where twins differ
    metric: str = "time"


def kept_apart(entries: Sequence[Entry]) -> Sequence[Entry]:
    """The entries. Twins get the extras in which they differ or, failing that, a `block` number."""
    for twins in _twins(entries):
        tell_apart([each.params for each in twins], [each.extras for each in twins])
        for still_alike in _twins(twins):
            for number, entry in enumerate(still_alike, 1):
                entry.params["block"] = number
    return entries


def _twins(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups = alike(entries, lambda entry: (entry.name, entry.metric, sorted(entry.params.items())))
    return [group for group in groups if len(group) > 1]

"""Adds up where a job's time goes."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from ghbench.model.run import Purpose


@dataclass
class Meter:
    spent: dict[Purpose, float]
    _open: list[Purpose] = field(default_factory=list)
    _since: float = 0

    @contextlib.contextmanager
    def __call__(self, purpose: Purpose) -> Iterator[None]:
        """The time of a block, less that of the blocks in it."""
        self._settle()
        self._open.append(purpose)
        try:
            yield
        finally:
            self._settle()
            self._open.pop()

    def _settle(self) -> None:
        before, self._since = self._since, time.monotonic()
        for purpose in self._open[-1:]:
            self.spent[purpose] = round(self.spent.get(purpose, 0) + self._since - before, 3)

"""One command on several nodes, which is waited for and ended as if it were one process."""

import contextlib
import threading
import time
from collections.abc import Callable
from pathlib import Path

from ghbench.machine.process import Process, ending
from ghbench.machine.stopping import POLL_SECONDS
from ghbench.measure.runners.nodes.node import NodeError, RemoteCommand, answers

_LAST_WORDS_SECONDS = 0.2


class Ranks:
    def __init__(
        self,
        first: Process,
        first_node: str,
        others: list[RemoteCommand],
        news: threading.Event,
        cleanup: contextlib.ExitStack,
    ):
        """`news` is set whenever one of the others exits."""
        self._first, self._others, self._news, self._cleanup = first, others, news, cleanup
        self._ranks: list[Process | RemoteCommand] = [first, *others]
        self._nodes = [first_node, *(each.node.name for each in others)]
        self.started, self.family = first.started, first.family
        self._is_ended, self._blamed = False, 0

    def __enter__(self) -> "Ranks":
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def wait(self, limit: float | None, check: Callable[[], object]) -> bool:
        """Whether all have exited, or one has failed, within `limit` seconds."""

        def look() -> None:
            check()
            if self.exit_status is not None:
                raise _Decided

        with contextlib.suppress(_Decided):
            self._first.wait(limit, look)
            while not limit or time.perf_counter() < self.started + limit:
                look()
                self._news.wait(POLL_SECONDS)
                self._news.clear()
        if self.exit_status:  # the report of the rank that really failed first may be on its way
            time.sleep(_LAST_WORDS_SECONDS)
        return self.exit_status is not None

    def end(self, *, interrupt_first: bool = False) -> None:
        if self._is_ended:
            return
        self._blamed, self._is_ended = self._telling, True
        how = {"interrupt_first": interrupt_first}
        asked = [each.node.ask("end", number=each.number, **how) for each in self._others]
        with self._cleanup:
            self._first.end(interrupt_first=interrupt_first)
            for command, answer in zip(self._others, asked, strict=True):
                try:
                    [ended] = answers([answer])
                    command.seconds, command.tail = ended["seconds"], ended["tail"]
                except NodeError as error:
                    command.tail = str(error)

    @property
    def _telling(self) -> int:
        """The rank that failed first, or else the first that is still running."""
        if self._is_ended:
            return self._blamed
        failed = [(each.exited, n) for n, each in enumerate(self._ranks) if each.exit_status]
        running = (n for n, each in enumerate(self._ranks) if each.exit_status is None)
        return min(failed)[1] if failed else next(running, 0)

    @property
    def exit_status(self) -> int | None:
        return self._ranks[self._telling].exit_status

    @property
    def how_it_ended(self) -> str:
        rank = self._telling
        return (
            f"failed first on rank {rank} ({self._nodes[rank]}), which {ending(self.exit_status)}"
        )

    @property
    def seconds(self) -> float:
        return max(each.seconds for each in self._ranks)

    @property
    def tail(self) -> str:
        return self._ranks[self._telling].tail or self._first.tail * (not self.exit_status)

    @property
    def log(self) -> Path:
        return self._ranks[self._telling].log


class _Decided(Exception):
    pass


Started = Process | Ranks

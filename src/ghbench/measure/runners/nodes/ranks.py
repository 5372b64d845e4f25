"""One command on several nodes, which is waited for and ended as if it were one process."""

import contextlib
import re
import threading
import time
from collections.abc import Callable
from pathlib import Path

from ghbench.machine.process import Process, Sink, ending
from ghbench.machine.stopping import POLL_SECONDS
from ghbench.measure.runners.nodes.node import NodeError, RemoteCommand, answers

_LAST_WORDS_SECONDS, _SECONDS_TO_DIE = 0.2, 5
_LOST_A_PEER = re.compile(
    rb"(?i)connection (closed|reset)|broken pipe|remote process exited|ncclRemoteError"
)


class Followers(set[int]):
    """The ranks that have lost a peer. One that fails closes its sockets before it exits."""

    def __init__(self, on_output: Sink | None):
        self._on_output = on_output

    def sink(self, rank: int) -> Sink:
        def take(chunk: bytes) -> None:
            if _LOST_A_PEER.search(chunk):
                self.add(rank)
            if self._on_output:
                self._on_output(chunk)

        return take


class Ranks:
    def __init__(
        self,
        first: Process,
        first_node: str,
        others: list[RemoteCommand],
        news: threading.Event,
        followers: Followers,
        cleanup: contextlib.ExitStack,
    ):
        """`news` is set whenever one of the others exits."""
        self._first, self._others, self._news, self._cleanup = first, others, news, cleanup
        self._ranks: list[Process | RemoteCommand] = [first, *others]
        self._nodes = [first_node, *(each.node.name for each in others)]
        self.started, self.family = first.started, first.family
        self._is_ended, self._blamed, self._followers = False, 0, followers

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
        return self.exit_status is not None

    def end(self, *, interrupt_first: bool = False) -> None:
        if self._is_ended:
            return
        if self.exit_status:
            self._await_the_cause()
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

    def _await_the_cause(self) -> None:
        """The rank that really failed first may not have exited yet."""
        start = time.monotonic()
        while any(each.exit_status is None for each in self._ranks):
            is_a_follower = self._telling in self._followers
            if time.monotonic() - start > (
                _SECONDS_TO_DIE if is_a_follower else _LAST_WORDS_SECONDS
            ):
                return
            time.sleep(POLL_SECONDS / 5)

    @property
    def _telling(self) -> int:
        """The rank that failed first, or else the first that is still running."""
        if self._is_ended:
            return self._blamed
        ranks = enumerate(self._ranks)
        failed = [(n in self._followers, each.exited, n) for n, each in ranks if each.exit_status]
        running = (n for n, each in enumerate(self._ranks) if each.exit_status is None)
        return min(failed)[-1] if failed else next(running, 0)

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

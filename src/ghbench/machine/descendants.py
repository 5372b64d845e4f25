"""Finds and ends everything that a command started, and nothing else."""

import contextlib
import ctypes
import functools
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import psutil

MARKER = "GHBENCH_PROCESS"
_PR_SET_CHILD_SUBREAPER = 36
_KILL_SECONDS = 1.5

_live_families: set["Family"] = set()


@functools.cache
def adopt_orphans() -> bool:
    """Makes a daemon that a command leaves behind our child, not init's. Linux only."""
    return sys.platform == "linux" and not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)


@contextlib.contextmanager
def daemons_let_go() -> Iterator[None]:
    """Leaves a daemon started in the block to init, so that it is never ended as a command's."""
    if adopt_orphans():
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 0)
    try:
        yield
    finally:
        adopt_orphans.cache_clear()


@dataclass(frozen=True)
class Family:
    """A session leader and its descendants, with those that have left its session."""

    leader: int
    marker: str
    is_ours: bool = True  # and not left by a ghbench that was killed

    def __post_init__(self) -> None:
        _live_families.add(self)

    def members(self) -> list[psutil.Process]:
        if self._are_our_children and not _has_children():
            return []
        roots = psutil.Process().children() if self._are_our_children else psutil.process_iter()
        found = []
        for root in roots:
            with contextlib.suppress(psutil.Error, OSError):
                if self._owns(root):
                    found += [root, *root.children(recursive=True)]
        return [process for process in dict.fromkeys(found) if self._is_alive(process)]

    @property
    def _are_our_children(self) -> bool:
        return self.is_ours and adopt_orphans()

    def _owns(self, process: psutil.Process) -> bool:
        session = os.getsid(process.pid)
        if session == self.leader:
            return True
        if session in {os.getsid(0), *(family.leader for family in _live_families)}:
            return False
        marker = None
        with contextlib.suppress(psutil.Error):
            marker = process.environ().get(MARKER)
        # An adopted daemon with a scrubbed environment can only be from one of our commands.
        return marker == self.marker or (marker is None and self._are_our_children)

    def _is_alive(self, process: psutil.Process) -> bool:
        with contextlib.suppress(psutil.Error, ChildProcessError):
            if process.status() != psutil.STATUS_ZOMBIE:
                return True
            if process.pid != self.leader:  # the leader's exit status is its waiter's to take
                os.waitpid(process.pid, os.WNOHANG)
        return False

    def end(self, requests: Sequence[tuple[signal.Signals, float]]) -> None:
        """Sends each signal in turn and allows its seconds, then kills what is left."""
        for number, seconds in [*requests, (signal.SIGKILL, _KILL_SECONDS)]:
            until, told = time.monotonic() + seconds, set[psutil.Process]()
            while (members := self.members()) and time.monotonic() < until:
                # A handler's own helpers are left to finish, but nothing outruns SIGKILL.
                if not told or number == signal.SIGKILL:
                    for process in members:
                        with contextlib.suppress(psutil.Error):
                            process.send_signal(number)
                    told.update(members)
                time.sleep(0.01)
            if not members:
                break
        _live_families.discard(self)


def _has_children() -> bool:
    try:
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
    except ChildProcessError:
        return False
    return True

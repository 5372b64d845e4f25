"""Runs two launches so that both stay loaded, and only one works at any moment."""

import os
import select
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from ghbench.helper import protocol
from ghbench.machine.process import Process
from ghbench.measure.steps import Steps
from ghbench.schedule.turns import Referee

_POLL_SECONDS = 0.05


class NoTurns(Exception):
    """Why the sides must be measured one after the other."""


@dataclass
class Seat:
    """One launch of the two. Leaving the `with` block ends it."""

    steps: Steps
    start: Callable[[], Process]
    patience: float  # the seconds after which it is taken to be waiting for the other
    process: Process | None = None
    held: float = 0.0  # the seconds in which it could work
    has_exited: bool = False
    is_over: bool = False
    _pipes: list[int] = field(default_factory=list)

    def __enter__(self) -> "Seat":
        for path in (self.steps.folder / name for name in (protocol.ASKS, protocol.ANSWERS)):
            os.mkfifo(path)
            path.chmod(0o666)
            self._pipes.append(os.open(path, os.O_RDWR))
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def end(self, interrupt_first: bool = False) -> None:
        while self._pipes:  # first, since that wakes a waiting process
            os.close(self._pipes.pop())
        if self.process:
            self.process.end(interrupt_first=interrupt_first)
        self.is_over = True

    def go(self, answer: str) -> None:
        if self.process:
            os.write(self._pipes[1], f"{answer}\n".encode())
        else:
            self.process = self.start()

    def asked(self) -> int | None:
        """The core that it ran on, if it asks for a turn within a moment."""
        if select.select(self._pipes[:1], [], [], _POLL_SECONDS)[0]:
            return int(os.read(self._pipes[0], 64))
        return None


def take_turns(
    seats: Sequence[Seat],
    referee: Referee,
    limit: float | None,
    is_budget: bool,
    check: Callable[[], object],
) -> None:
    """Runs both to their ends. The first loads first, and each may work for `limit` seconds."""
    (seat, other), core = seats, -1
    while not seat.is_over:
        player = seat.steps.player
        key, steps, began = player.wants, referee.length(player), time.perf_counter()
        call = next((s.steps.offers[key] for s in seats if key in s.steps.offers), 0)
        seat.go(f"{core} {steps} {call}")
        is_waiting = other.process and not other.is_over
        patience = seat.patience if is_waiting else None
        asked = _await(seat, began + (limit or float("inf")) - seat.held, patience, check)
        seconds = time.perf_counter() - began
        seat.held += seconds
        if asked is None:
            seat.end(interrupt_first=is_budget and not seat.has_exited)
        else:
            core, player.last_turn = asked, (key, steps, seconds)
            seat.steps.catch_up()
        stays = other.process and referee.goes_again(player, other.steps.player)
        if seat.is_over or not (other.is_over or stays):
            seat, other = other, seat


def _await(
    seat: Seat, until: float, patience: float | None, check: Callable[[], object]
) -> int | None:
    """Waits until it asks for a turn, and returns its core. None means that it is at its end."""
    assert seat.process
    began = time.perf_counter()
    while True:
        asked = seat.asked()
        check()
        if (seat.steps.folder / protocol.CROWDED).exists():
            raise NoTurns("several of its processes run at once, as the ranks of one job do")
        seat.has_exited = seat.process.exit_status is not None
        if seat.has_exited or time.perf_counter() > until:
            return None
        if asked is not None:
            return asked
        if patience and time.perf_counter() - began > patience:
            raise NoTurns("one side stalled while the other was loaded, as on a lock or a port")

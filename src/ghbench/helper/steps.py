"""Times the steps of a program, in turns with the other side of a pair if it has one."""

from __future__ import annotations

import atexit
import json
import os
import threading
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from .devices import device_waits
from .partner import Partner
from .protocol import FOLDER, STEPS, TURN_SECONDS, next_length

if TYPE_CHECKING:
    from .devices import Wait

_LONGEST_TURN = 10 * TURN_SECONDS  # after which another step than the turn's own may end it


class Session:
    """The steps of this process."""

    def __init__(self, folder: Path):
        self.folder = folder
        self.waits: list[Wait] = []
        self.away = 0.0  # seconds between turns, which a step around other steps must not count
        self._file = os.open(folder / STEPS, os.O_WRONLY | os.O_APPEND)
        self._partner, self._pid = Partner.of(folder), os.getpid()
        self._lock = threading.RLock()
        self._done: dict[str, list[float]] = {}
        self._seen: set[str] = set()
        self._key: str | None = None  # the step that began this turn
        self._length = self._left = 0
        self._began = 0.0
        atexit.register(self._close)

    @property
    def is_paired(self) -> bool:
        return self._partner is not None

    def begin(self, key: str) -> None:
        """Returns when it is this side's turn, and the devices are idle."""
        if key == self._key:
            is_over = self._left <= 0
        else:
            is_over = key not in self._seen or self._key is None
            is_over = is_over or perf_counter() - self._began > _LONGEST_TURN
        if is_over:
            self.change_turn(key)
        self._left -= key == self._key
        for wait in self.waits:
            wait()

    def end_first(self, key: str) -> None:
        """Looks for devices again after a key's first step, which may have been their first use."""
        if key not in self._seen:
            self.waits = device_waits()

    def record(self, key: str, seconds: float) -> None:
        with self._lock:
            totals = self._done.setdefault(key, [0, 0.0])
            totals[0] += 1
            totals[1] += seconds
            self._seen.add(key)
            if key == self._key and self._left <= 0:  # now, as a killed process has no later
                self._flush()

    def change_turn(self, key: str | None, call: float = 0) -> float:
        """Lets the other side work. Returns the seconds of a call that both sides reckon with."""
        with self._lock:
            self.waits = device_waits()
            for wait in self.waits:
                wait()
            left = perf_counter()
            self._flush()
            is_same = key == self._key
            self._length = next_length(self._length, left - self._began) if is_same else 1
            if self._partner:
                self._write({"next": key, "call": call})
                self._length, call = self._partner.wait_for_turn() or (self._length, call)
            self._key, self._left, self._began = key, self._length, perf_counter()
            self.away += self._began - left
        return call

    def _flush(self) -> None:
        if self._done:
            self._write({"done": self._done})
            self._done = {}

    def _write(self, line: dict[str, Any]) -> None:
        os.write(self._file, json.dumps(line).encode() + b"\n")

    def _close(self) -> None:
        if os.getpid() == self._pid:
            self._flush()
            if self._partner:
                self._write({"next": None, "call": 0})
                self._partner.wait_for_turn()  # the other side's last turn comes before our exit
                self._partner.close()


_sessions: dict[int, Session | None] = {}  # by process, since a fork needs its own
_starting = threading.Lock()


def session() -> Session | None:
    """This process's session, or None outside ghbench."""
    pid = os.getpid()
    if pid not in _sessions:
        with _starting:
            if pid not in _sessions:
                folder = os.environ.get(FOLDER)
                _sessions[pid] = Session(Path(folder)) if folder else None
    return _sessions[pid]


def key_of(name: str, params: dict[str, Any], is_test: bool = False) -> str:
    return json.dumps([name, params, is_test], sort_keys=True, default=_plain)


def _plain(value: Any) -> Any:
    """A param that JSON lacks, such as a NumPy number, a dtype or a path."""
    return (
        value.item()
        if getattr(value, "shape", None) == () and hasattr(value, "item")
        else str(value)
    )


class timed:
    """Marks one step of a program: `with ghbench.timed("step", batch=32): ...`.

    Under ghbench it gives the series `name`, with those params and the metric `time`. The step ends
    when the devices of PyTorch, JAX and CuPy are idle. Outside ghbench it does nothing.
    """

    __slots__ = ("_away", "_key", "_session", "_start")

    def __init__(self, name: str, /, **params: Any):
        if not (isinstance(name, str) and name.strip()):
            raise TypeError(f'timed() needs a name first, as in timed("step"), and got {name!r}')
        self._session = session()
        self._key = key_of(name, params) if self._session else ""

    def __enter__(self) -> None:
        if own := self._session:
            own.begin(self._key)
            self._away = own.away
            self._start = perf_counter()

    def __exit__(self, error: object, *_: object) -> None:
        if (own := self._session) and not error:
            own.end_first(self._key)
            for wait in own.waits:
                wait()
            own.record(self._key, perf_counter() - self._start - (own.away - self._away))

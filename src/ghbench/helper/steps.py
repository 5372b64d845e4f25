"""Times the steps of a program, in turns with the other side of a pair if it has one."""

from __future__ import annotations

import atexit
import json
import os
import re
import sys
import threading
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any

from .devices import device_waits
from .partner import Partner
from .protocol import FOLDER, RANKED, STEPS, TURN_SECONDS, next_length

if TYPE_CHECKING:
    from .devices import Wait

_LONGEST_TURN = 10 * TURN_SECONDS  # after which another step than the turn's own may end it
_ENDINGS = (KeyboardInterrupt, SystemExit, GeneratorExit)  # these cut a step short
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


class _Aside(threading.local):
    seconds = 0.0  # that this thread has spent on saving outputs, which no step counts


aside = _Aside()


class Session:
    """The steps of this process."""

    def __init__(self, folder: Path):
        self.folder = folder
        self._waits: list[Wait] = []
        self._modules = 0
        self.away = 0.0  # seconds between turns, which a step around other steps must not count
        self._file = os.open(folder / STEPS, os.O_WRONLY | os.O_APPEND)
        self._partner, self._pid = Partner.of(folder), os.getpid()
        self._rank = (folder / RANKED).exists() and rank()
        self._lock = threading.RLock()
        self._done: dict[str, list[float]] = {}
        self._seen: set[str] = set()
        self._begun: set[str] = set()  # the keys whose first call has been timed
        self._key: str | None = None  # the step that began this turn
        self._length = self._left = 0
        self._began = 0.0
        atexit.register(self._close)

    @property
    def has_devices(self) -> bool:
        return bool(self._waits)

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
        self.when_idle()

    def when_idle(self) -> float:
        """Waits for the devices, and returns the time at which they were idle."""
        if len(sys.modules) != self._modules:
            self._modules, self._waits = len(sys.modules), device_waits()
        late = 0.0
        for wait in self._waits:
            late = wait() or 0.0
        return perf_counter() - late

    def record_first(self, key: str, seconds: float) -> None:
        with self._lock:
            if key not in self._begun:
                self._begun.add(key)
                self._write({"first": key, "seconds": seconds})

    def record(self, key: str, seconds: float, error: type | None = None) -> None:
        with self._lock:
            if error:
                self._write({"raised": key, "error": error.__name__})
            self._seen.add(key)
            if key not in self._begun:  # it compiles, and counts for no more than its place
                self.record_first(key, seconds)
                self._write({"done": {key: [1, None]}})
                return
            if self._rank:
                self._write({"step": key, "rank": self._rank, "seconds": seconds})
                return
            totals = self._done.setdefault(key, [0, 0.0])
            totals[0] += 1
            totals[1] += seconds
            if key == self._key and self._left <= 0:  # now, as a killed process has no later
                self._flush()

    def change_turn(self, key: str | None, call: float = 0) -> float:
        """Lets the other side work. Returns the seconds of a call that both sides reckon with."""
        with self._lock:
            self.when_idle()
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


def rank() -> str:
    """This process's, in a job with several."""
    names = ("RANK", "OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID")
    return next(filter(None, map(os.environ.get, names)), "0")


def key_of(name: str, params: dict[str, Any], is_test: bool = False) -> str:
    plain = {key: _plain(value) for key, value in params.items()}
    return json.dumps([name, plain, is_test], sort_keys=True)


def _plain(value: Any) -> Any:
    """A param as a number or a text that is the same in every process."""
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        value = value.item()
    if value is None or isinstance(value, (str, int, float)):
        return value
    is_set = isinstance(value, (set, frozenset))
    return _ADDRESS.sub("", str(sorted(map(str, value)) if is_set else value))


class timed:
    """Marks one step of a program: `with ghbench.timed("step", batch=32): ...`.

    Under ghbench it gives the series `name`, with those params and the metrics `time` and
    `first_time`. The step ends when the devices of PyTorch, JAX and CuPy are idle. Outside
    ghbench it does nothing.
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
            self._away = own.away + aside.seconds
            self._start = perf_counter()

    def __exit__(self, error: type | None, *_: object) -> None:
        if not (own := self._session) or (error and issubclass(error, _ENDINGS)):
            return
        try:
            end = own.when_idle()
        except Exception:
            if not error:  # otherwise the device has failed, and the program's own error says why
                raise
            end = perf_counter()
        own.record(self._key, end - self._start - (own.away + aside.seconds - self._away), error)

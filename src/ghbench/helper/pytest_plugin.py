"""Makes each round of pytest-benchmark's fixture a step. ghbench loads it for `turns: true`."""

from __future__ import annotations

import json
import math
import sys
from collections.abc import Callable, Generator
from time import perf_counter
from typing import Any

import pytest

from .checks import check_if_known
from .protocol import ONLY, PAIRED
from .steps import Session, key_of, session

_ROUND_SECONDS = 0.001  # at least, so that a wait for the device is a small part of a round
_SHARE_IN_A_PAIR = 0.25  # of `max_time`, since more pairs tell more than longer ones
_ALIKE = 4  # times faster or slower, beyond which the sides batch their calls differently


@pytest.hookimpl(hookwrapper=True)
def pytest_cmdline_main(config: Any) -> Generator[None]:
    """Keeps the benchmarks on, and in this process: xdist's workers would run at once."""
    wanted = {"benchmark_enable": True, "numprocesses": 0, "dist": "no", "distload": False}
    for name, value in wanted.items():
        if hasattr(config.option, name):
            setattr(config.option, name, value)
    yield


def pytest_sessionstart() -> None:
    if (module := sys.modules.get("pytest_benchmark.fixture")) and (own := session()):
        _take_turns(module.BenchmarkFixture, own)


def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    """Leaves out the tests that have their verdict."""
    if (own := session()) and (own.folder / ONLY).exists():
        wanted = set(json.loads((own.folder / ONLY).read_bytes()))
        if kept := [item for item in items if item.nodeid in wanted]:
            config.hook.pytest_deselected(items=[i for i in items if i.nodeid not in wanted])
            items[:] = kept


def _take_turns(fixture: Any, own: Session) -> None:
    make_runner, make_stats, cleanup = fixture._make_runner, fixture._make_stats, fixture._cleanup

    def key(self: Any) -> str:
        return key_of(self.fullname, {}, is_test=True)

    def runner_of_steps(self: Any, *arguments: Any) -> Callable[..., Any]:
        run, name = make_runner(self, *arguments), key(self)

        def clock() -> Any:
            idle = own.when_idle()
            return self._timer() - (perf_counter() - idle if own.has_devices else 0)

        def step(calls: range | None) -> Any:
            if self.stats is not None:  # the calibration is over
                own.begin(name)
            found = run(calls, clock)
            seconds = found[0] if isinstance(found, tuple) else found  # with the call's result
            own.record_first(name, seconds / len(calls or [0]))
            return found

        return step

    def calibrate(self: Any, run: Callable[[range], float]) -> tuple[float, int, range]:
        run(range(1))  # it may compile, or fill a cache
        least, calls = max(self._min_time, _ROUND_SECONDS), 1
        while (seconds := run(range(calls))) < least / 2 and calls < 10**7:
            calls *= 4
        call = max(seconds / calls, 1e-9)
        agreed = own.change_turn(key(self), call)
        call = agreed if agreed / _ALIKE < call < agreed * _ALIKE else call
        if (own.folder / PAIRED).exists() and not (own.folder / ONLY).exists():
            self._max_time *= _SHARE_IN_A_PAIR
        calls = math.ceil(least / call)
        return calls * call, calls, range(calls)

    def recording_stats(self: Any, iterations: int) -> Any:
        stats, name = make_stats(self, iterations), key(self)
        update = stats.update

        def record(seconds: float) -> None:
            update(seconds)
            own.record(name, seconds / iterations)

        stats.update = record
        return stats

    def finish(self: Any) -> None:
        if self.stats is not None:  # the other side's last turn comes before our next fixtures
            own.change_turn(None)
        cleanup(self)

    def checking(measure: Callable[..., Any]) -> Callable[..., Any]:
        def measured(self: Any, /, *arguments: Any, **named: Any) -> Any:
            returned = measure(self, *arguments, **named)
            check_if_known(self.fullname, returned)
            return returned

        return measured

    fixture.__call__, fixture.pedantic = checking(fixture.__call__), checking(fixture.pedantic)
    fixture._make_runner, fixture._calibrate_timer = runner_of_steps, calibrate
    fixture._make_stats, fixture._cleanup = recording_stats, finish

"""Saves what a program computes, so that ghbench can hold it against the other side's."""

from __future__ import annotations

import fcntl
import json
import os
from pathlib import Path
from threading import get_ident
from time import perf_counter, process_time, thread_time
from typing import Any

from .devices import device_waits
from .parts import Part, parts_of
from .protocol import CALLS, MOST_OUTPUT_BYTES, MOST_PARTS, OUTPUTS, TOO_MUCH, part_file
from .steps import aside, key_of, rank

_MOST_UNASKED_BYTES, _MOST_UNASKED_PARTS = 10**8, 200
_sizes: dict[str, int] = {}  # of the files that this process has written to


def check(name: str, value: object, /, **params: Any) -> None:
    """Names an output that a change must leave the same: `ghbench.check("logits", logits)`.

    `value` is a tensor, a number or a text, or lists and dicts of those. Repeated calls with one
    name and the same params make a sequence. Outside a paired run of ghbench it does nothing.
    """
    if not (isinstance(name, str) and name.strip()):
        raise TypeError(f'check() needs a name first, as in check("y", y), and got {name!r}')
    if not (folder := os.environ.get(OUTPUTS)):
        return
    for wait in device_waits():  # queued work belongs to the program, and the copy does not
        wait()
    start, worked = perf_counter(), _own_clock()
    if rank() != "0":
        params = {"rank": rank(), **params}
    _save(Path(folder), key_of(name, params), parts_of(value, name), worked)
    aside.seconds += perf_counter() - start


def check_if_known(test: str, value: object) -> None:
    """Saves what a test's function returned. Nobody asked for that, so it must never fail one."""
    if value is None or not (folder := os.environ.get(OUTPUTS)):
        return
    worked = _own_clock()
    try:
        parts = parts_of(value, test)
    except Exception:
        return
    size = sum(len(part.content) for part in parts)
    has_room = sum(_sizes.values()) < MOST_OUTPUT_BYTES / 2 and len(_sizes) < MOST_PARTS / 2
    if has_room and size <= _MOST_UNASKED_BYTES and len(parts) <= _MOST_UNASKED_PARTS:
        _save(Path(folder), key_of(test, {}, is_test=True), parts, worked)


def _own_clock() -> float:
    """It stands still while other threads compute, since that time is the program's."""
    return perf_counter() - (process_time() - thread_time())


def _save(folder: Path, key: str, parts: list[Part], worked: float) -> None:
    names = [part_file(key, part.path) for part in parts]
    with (folder / CALLS).open("a", encoding="utf-8") as calls:
        fcntl.flock(calls, fcntl.LOCK_EX)
        for name, part in zip(names, parts):  # noqa: B905
            _sizes[name] = _sizes.get(name, 0) + len(part.content)
        if sum(_sizes.values()) > MOST_OUTPUT_BYTES or len(_sizes) > MOST_PARTS:
            calls.write(json.dumps(TOO_MUCH) + "\n")  # the program may catch the error
            raise ValueError(TOO_MUCH)
        placed = []
        for name, part in zip(names, parts):  # noqa: B905
            with (folder / name).open("ab") as file:
                placed.append([part.path, part.dtype, part.shape, file.tell()])
                file.write(part.content)
        thread = f"{os.getpid()} {get_ident()}"
        calls.write(json.dumps([key, thread, max(_own_clock() - worked, 0), placed]) + "\n")

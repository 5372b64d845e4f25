"""Tells a kept tree whose builds have all finished from one that may hold half of one."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from ghbench.model.base import digest


@contextlib.contextmanager
def building(home: Path | None, what: object) -> Iterator[None]:
    """Leaves a mark unless the block succeeds. A build tool would take half a file for done."""
    mark = home and home / f"building-{digest(what)}"
    if mark:
        mark.touch()
    yield
    if mark:
        mark.unlink(missing_ok=True)


def is_half_built(home: Path) -> bool:
    return any(home.glob("building-*"))

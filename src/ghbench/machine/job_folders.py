"""Temporary folders that the next job removes, if this one is killed."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ghbench.model.base import digest

# Of this host, since a lock need not hold across the hosts that share a folder.
_PREFIX = f"ghbench-{digest(os.uname().nodename, 6)}-"
_LOCK = ".in-use"


@contextlib.contextmanager
def job_folder(place: Path | None) -> Iterator[Path]:
    remove_abandoned(place or Path(tempfile.gettempdir()))
    with tempfile.TemporaryDirectory("", _PREFIX, place, ignore_cleanup_errors=True) as name:
        draft = Path(name, f"{_LOCK}.new")
        with draft.open("w") as lock:
            with contextlib.suppress(OSError):  # without locks, it is never taken for abandoned
                fcntl.flock(lock, fcntl.LOCK_EX)
                draft.rename(draft.with_name(_LOCK))
            yield Path(name)


def remove_abandoned(place: Path) -> None:
    for path in place.glob(f"{_PREFIX}*"):
        with contextlib.suppress(OSError), (path / _LOCK).open("r+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if path.lstat().st_uid == os.getuid():
                shutil.rmtree(path, ignore_errors=True)

"""What a runner keeps from job to job, and the one rule that removes it: by last use.

Each thing is a folder in the cache, with a lock file beside it. Whoever uses the folder holds the
lock. The lock's time is that of the last use, and its text is the size, once that is known.
"""

import contextlib
import fcntl
import itertools
import os
import re
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from ghbench.errors import BadInput, Cancelled
from ghbench.files import cache_folder
from ghbench.model.base import digest
from ghbench.model.units import parse_size
from ghbench.programs import start_daemon, users_environment

SIZE_VARIABLE, USUAL_SIZE = "GHBENCH_CACHE_SIZE", "50GB"
# The cache may be a folder in which the user keeps other things too.
_OURS = re.compile(
    r"(measure|report|uv|python|build|bisection|removed)-[0-9a-f]{16}"
    r"|uv-cache|pythons|flashinfer-cubins|built-by-launches|bisections"
)
_ABOUT_TO_BE_HELD = 10  # seconds, from when bin/bootstrap.py has named an environment
_WHILE_IT_EXISTS = 'while [ -e "$1" ]; do sleep 5; done'

_held: dict[Path, IO[str]] = {}
_used: set[Path] = set()


def hold(name: str) -> Path:
    """The folder of this name, which jobs share. It stays while this process lives."""
    folder = cache_folder() / name
    with contextlib.suppress(OSError):  # nothing is removed from a cache that cannot be written
        while folder not in _held:
            _use(folder, fcntl.LOCK_SH)
    return folder


@contextlib.contextmanager
def taken(kind: str, key: object) -> Iterator[Path]:
    """A folder for this block alone, with whatever its last user with this key has left there."""
    places = (cache_folder() / f"{kind}-{digest([key, n], 16)}" for n in itertools.count())
    folder = next(p for p in places if p not in _held and _use(p, fcntl.LOCK_EX | fcntl.LOCK_NB))
    try:
        folder.mkdir(exist_ok=True)
        yield folder.resolve()
    finally:
        _held.pop(folder).close()


def discard(folder: Path) -> Path:
    """Takes a folder in the cache out of the way at once. It is removed when the command ends."""
    return folder.rename(cache_folder() / f"removed-{secrets.token_hex(8)}")


def hold_all_while(marker: Path) -> None:
    """Keeps what is held now for a job's later steps. The runner ends the holder with the job."""
    locks = [lock.fileno() for lock in _held.values()]
    start_daemon(_WHILE_IT_EXISTS, [str(marker)], users_environment(), locks).close()


@contextlib.contextmanager
def in_use() -> Iterator[None]:
    """Surrounds a command. One that has used the cache leaves it within its size."""
    try:
        limit = parse_size(os.environ.get(SIZE_VARIABLE) or USUAL_SIZE)
    except ValueError as error:
        raise BadInput(f"{SIZE_VARIABLE}: {error}") from None
    if (own := Path(sys.prefix)).parent == cache_folder() and _OURS.fullmatch(own.name):
        hold(own.name)
    has_time = True
    try:
        yield
    except Cancelled:
        has_time = False
        raise
    finally:
        if _used and has_time:
            with contextlib.suppress(OSError):
                trim(limit)


def trim(limit: float) -> None:
    last_uses, sizes = dict[Path, float](), dict[Path, int]()
    for folder in (path for path in cache_folder().iterdir() if _OURS.fullmatch(path.name)):
        if folder.name.startswith("removed-"):
            shutil.rmtree(folder, ignore_errors=True)
            continue
        with contextlib.suppress(OSError):  # another job may be removing it
            last_uses[folder] = _last_use(folder)
            sizes[folder] = _size(folder, last_uses[folder])
    for folder in sorted(sizes, key=last_uses.__getitem__):
        with contextlib.suppress(OSError):
            if sum(sizes.values()) > limit and _remove(folder, last_uses[folder]):
                del sizes[folder]


def _lock_of(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def _locked(folder: Path, mode: int) -> IO[str] | None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    lock = _lock_of(folder).open("a+")
    with contextlib.suppress(BlockingIOError, FileNotFoundError):
        fcntl.flock(lock, mode)
        if os.path.samestat(os.fstat(lock.fileno()), _lock_of(folder).stat()):  # and not removed
            return lock
    lock.close()
    return None


def _use(folder: Path, mode: int) -> bool:
    if lock := _locked(folder, mode):
        _held[folder] = lock
        _used.add(folder)
        lock.truncate(0)
        os.utime(lock.fileno())
    return bool(lock)


def _last_use(folder: Path) -> float:
    return (lock if (lock := _lock_of(folder)).exists() else folder).stat().st_mtime


def _size(folder: Path, last_use: float) -> int:
    """Its size, which is noted while nobody can be changing it."""
    with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB) or contextlib.nullcontext() as lock:
        if not (lock and (noted := _lock_of(folder).read_text()).isdecimal()):
            noted = str(sum(_blocks(folder)) * 512)
            if lock:
                _lock_of(folder).write_text(noted)
                os.utime(lock.fileno(), (last_use, last_use))
        return int(noted)


def _blocks(folder: Path) -> Iterator[int]:
    for place, folders, files in os.walk(folder):
        for name in (*folders, *files):
            with contextlib.suppress(OSError):
                yield os.lstat(f"{place}/{name}").st_blocks


def _remove(folder: Path, last_use: float) -> bool:
    is_an_environment = (folder / "complete").exists()
    if is_an_environment and (time.time() - last_use < _ABOUT_TO_BE_HELD or _runs_from(folder)):
        return False
    if not (lock := _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)):
        return False
    with lock:  # by another name first, so that half of it never passes for the whole
        removed = discard(folder)
        _lock_of(folder).unlink()
    shutil.rmtree(removed, ignore_errors=True)
    return True


def _runs_from(folder: Path) -> bool:
    """Another release of ghbench may take no lock."""
    import psutil

    commands = (each.info["cmdline"] or [""] for each in psutil.process_iter(["cmdline"]))
    return any(Path(words[0]).is_relative_to(folder) for words in commands)

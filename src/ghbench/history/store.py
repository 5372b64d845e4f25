"""Where a history's files are kept."""

import fcntl
import math
import os
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Protocol

from ghbench.errors import BadInput
from ghbench.files import write_atomically

Changes = Mapping[str, bytes | None]


class Store(Protocol):
    def paths(self) -> Collection[str]: ...

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of each of these files that exists."""

    def update(self, change: Callable[[], Changes], message: str) -> object:
        """Applies what `change` makes of the newest content, where None deletes a path."""


class DirectoryStore:
    """A store in a folder. Writers take turns and keep the files' order; readers need no lock."""

    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise BadInput(f"{folder} is a file, and a history is a directory. Name a directory.")
        self.folder = folder

    def __str__(self) -> str:
        return str(self.folder)

    def paths(self) -> Collection[str]:
        return set(_visible_files(self.folder)) if self.folder.exists() else set()

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        files = {}
        for path in paths:
            with suppress(FileNotFoundError):
                files[path] = (self.folder / path).read_bytes()
        return files

    def update(self, change: Callable[[], Changes], message: str) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / ".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            changes = change()
            present = self.read(changes)
            for path, content in changes.items():
                if content is None:
                    (self.folder / path).unlink(missing_ok=True)
                elif content != present.get(path):
                    write_atomically(self.folder / path, content)

    def first_asked(self, name: str) -> datetime:
        (path := self.folder / ".splits" / name).parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):  # a link is made whole or not at all
            path.symlink_to(str(math.ceil(time.time())))
        seconds = int(path.readlink().name)
        time.sleep(min(max(seconds - time.time(), 0), 1))  # records are dated by the second
        return datetime.fromtimestamp(seconds, timezone.utc)


def _visible_files(folder: str | Path, prefix: str = "") -> Iterator[str]:
    """The files' paths, without the lock, a killed writer's drafts, and a clone's `.git`."""
    with os.scandir(folder) as entries:
        visible = [entry for entry in entries if not entry.name.startswith(".")]
    for entry in visible:
        if entry.is_dir(follow_symlinks=False):
            yield from _visible_files(entry.path, f"{prefix}{entry.name}/")
        else:
            yield prefix + entry.name

"""The results files that one launch wrote, and never those of an earlier one."""

import contextlib
import glob
import hashlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from ghbench.errors import BadInput, abridge
from ghbench.loading import MOST_BYTES, decode, read_bytes, refuse_beyond_limit
from ghbench.masking import Mask
from ghbench.readers.grid import find_delimiter
from ghbench.suite.placeholders import fill_text
from ghbench.suite.schema import STDOUT


class _Before(NamedTuple):
    state: tuple[int, ...]
    size: int
    digest: bytes


def state_of(path: Path) -> tuple[int, ...]:
    status: os.stat_result = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def matching_files(folder: Path, template: str, values: Mapping[str, str]) -> list[Path]:
    """The files that a suite's glob names. It counts as a plain path too, for a name with `[`."""
    pattern = fill_text(template, {name: glob.escape(text) for name, text in values.items()})
    names = {fill_text(template, values), *glob.glob(pattern, root_dir=folder, recursive=True)}  # noqa: PTH207
    return sorted(path for name in names if (path := folder / name).is_file())


class ResultFiles:
    """Finds the files that a launch wrote. It is made beforehand, to note what is already there."""

    def __init__(self, folder: Path, template: str, values: Mapping[str, str], own_logs: Path):
        self._folder, self._template, self._values = folder, template, values
        self._own_logs = own_logs.resolve()
        self._before = {}
        for path in self._matches():
            content = read_bytes(path)
            self._before[path] = _Before(state_of(path), len(content), _digest(content))

    def _matches(self) -> list[Path]:
        files = matching_files(self._folder, self._template, self._values)
        return [path for path in files if path.resolve().parent != self._own_logs]

    def new_texts(self) -> dict[str, str]:
        written = [
            path
            for path in self._matches()
            if path not in self._before or state_of(path) != self._before[path].state
        ]
        if not written:
            stale = abridge(path.name for path in self._before)
            raise BadInput(
                f"it wrote no file that matches {fill_text(self._template, self._values)}"
                + (f" ({stale} was there before it started, so it is not read)" if stale else "")
            )
        return {str(path): Mask().text(self._new_text(path)) for path in written}

    def _new_text(self, path: Path) -> str:
        """The file's text, or only its new rows if it was appended to, as sglang's is."""
        content, before = read_bytes(path), self._before.get(path)
        if not before or not 0 < before.size < len(content):
            return decode(content, str(path))
        start, rest = content[: before.size], content[before.size :]
        if _digest(start) != before.digest or not start.endswith(b"\n"):
            return decode(content, str(path))
        old, new = decode(start, str(path)), decode(rest, str(path))
        is_table = not old.lstrip().startswith(("{", "[")) and find_delimiter(old + new)
        return f"{old.partition(chr(10))[0]}\n{new}" if is_table else new


class Stdout:
    """A context manager that keeps a launch's stdout on disk, since it may be a whole log."""

    def __init__(self, folder: Path):
        self._file, self._size = tempfile.SpooledTemporaryFile(2**24, dir=str(folder)), 0  # noqa: SIM115
        self._error: OSError | None = None

    def __enter__(self) -> "Stdout":
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(OSError):
            self._file.close()

    def take(self, chunk: bytes) -> None:
        self._size += len(chunk)
        try:
            self._file.write(chunk if self._size <= MOST_BYTES else b"")
        except OSError as error:  # the pipe must still be drained
            self._error = error

    def new_texts(self) -> dict[str, str]:
        refuse_beyond_limit(STDOUT, self._size)
        if self._error:
            raise BadInput(f"its stdout could not be kept: {self._error.strerror}")
        self._file.seek(0)
        return {STDOUT: decode(self._file.read(), STDOUT)}


def _digest(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()

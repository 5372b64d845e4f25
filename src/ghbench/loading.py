"""Reads results files from disk."""

import os
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.model.run import Run
from ghbench.readers.formats import read
from ghbench.readers.source import ReadOptions


def load(path: str | os.PathLike[str]) -> Run:
    """Reads a run file, or any results file that ghbench recognises."""
    return load_with(Path(path), ReadOptions())


def load_with(path: Path, options: ReadOptions) -> Run:
    return read(str(path), decode(read_bytes(path), str(path)), options)


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the path") from None


def decode(content: bytes, name: str) -> str:
    """A log may hold stray bytes, which must not cost its results."""
    if b"\0" in content[:1024]:
        raise BadInput(f"{name}: it is not UTF-8 text. Save it as UTF-8")
    return content.decode("utf-8-sig", errors="replace")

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
    return read(str(path), read_text(path), options)


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise BadInput(
            f"{path}: byte {error.start} is not UTF-8. Save the file as UTF-8 text"
        ) from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the path") from None

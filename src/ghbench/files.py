"""File handling that every part shares."""

import os
import secrets
from collections.abc import Iterator
from pathlib import Path

DRAFTS = ".ghbench-*.tmp"


def write_atomically(path: Path, content: str | bytes | Iterator[str]) -> None:
    """Writes a file so that readers see the old one or the new one, whenever this process dies."""
    pieces = [content] if isinstance(content, str | bytes) else content
    data = (piece.encode() if isinstance(piece, str) else piece for piece in pieces)
    if path.exists() and not path.is_file():  # /dev/stdout or a pipe, which must not be replaced
        with path.open("wb") as stream:
            stream.writelines(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(DRAFTS.replace("*", secrets.token_hex(6)))
    try:
        with draft.open("wb") as file:
            file.writelines(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        # A full disk names no file, and the draft's name would mean nothing.
        error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)


def read_tree(folder: Path) -> dict[str, bytes]:
    """Every file under `folder`, by its path from there."""
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def cache_folder() -> Path:
    """The folder that outlives a job on this runner. bin/bootstrap.py's environments are there."""
    if folder := os.environ.get("GHBENCH_CACHE"):
        return Path(folder).absolute()
    root = os.environ.get("RUNNER_TOOL_CACHE") or os.environ.get("XDG_CACHE_HOME")
    return Path(root or Path.home() / ".cache") / f"ghbench-{os.getuid()}"

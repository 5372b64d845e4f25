"""Reads results files and profiles from disk."""

import contextlib
import gzip
import io
import os
import zlib
from collections.abc import Iterator
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.model.profile import Profile
from ghbench.model.run import Run
from ghbench.readers.formats import Interpretation, interpret
from ghbench.readers.source import ReadOptions

MOST_BYTES = 1_000_000_000
_GZIP = b"\x1f\x8b"


def load(path: str | os.PathLike[str]) -> Run:
    """Reads a run file, or any results file that ghbench recognises."""
    return load_with(Path(path), ReadOptions()).run


def load_with(path: Path, options: ReadOptions) -> Interpretation:
    return interpret(str(path), read_text(path), options)


def load_profile(path: Path) -> Profile:
    """Reads a profile of any size, a piece at a time."""
    from ghbench.readers.profiles.formats import read_profile  # NumPy is slow to import

    with _naming_failures(path), path.open("rb") as opened:
        file = opened if opened.seekable() else io.BytesIO(opened.read())
        is_packed = file.read(2) == _GZIP
        file.seek(0)
        return read_profile(str(path), gzip.GzipFile(fileobj=file) if is_packed else file)


def read_text(path: Path) -> str:
    return decode(read_bytes(path), str(path))


def read_bytes(path: Path) -> bytes:
    """The content of a file, unpacked if it is gzip."""
    with _naming_failures(path):
        refuse_beyond_limit(path, path.stat().st_size)
        with path.open("rb") as file:
            content = file.read() if path.is_file() else file.read(MOST_BYTES + 1)
        if content.startswith(_GZIP):
            with gzip.GzipFile(fileobj=io.BytesIO(content)) as packed:
                refuse_beyond_limit(path, packed.seek(MOST_BYTES + 1))  # counts, and keeps nothing
            content = gzip.decompress(content)
    refuse_beyond_limit(path, len(content))
    return content


@contextlib.contextmanager
def _naming_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise BadInput(f"{path}: its gzip data is cut off or damaged ({error})") from None
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}. Check the path") from None


def refuse_beyond_limit(path: Path | str, size: int) -> None:
    if size > MOST_BYTES:
        raise BadInput(f"{path} holds more than the limit of 1 GB. Give only its results")


def decode(content: bytes, name: str) -> str:
    """The content as text. Stray bytes are replaced, since they must not cost a log its results."""
    if b"\0" in content[:1024]:
        raise BadInput(f"{name}: it is not UTF-8 text. Save it as UTF-8")
    return content.decode("utf-8-sig", errors="replace")

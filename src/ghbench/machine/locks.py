"""Locks that hold across the users and containers of a host, and that die with their holder."""

import contextlib
import fcntl
import os
from dataclasses import dataclass
from pathlib import Path

from ghbench.errors import MachineError

# Not under TMPDIR, which differs between users and jobs.
DEFAULT_FOLDER = Path("/tmp/ghbench-leases")


@dataclass
class Lock:
    path: Path
    descriptor: int

    def note(self, text: str) -> None:
        """Writes a note into the lock, for whoever finds it taken."""
        with contextlib.suppress(OSError):
            os.ftruncate(self.descriptor, 0)
            os.pwrite(self.descriptor, text.encode(), 0)

    def release(self) -> None:
        os.close(self.descriptor)


def try_lock(path: Path, mode: int = 0o666) -> Lock | None:
    """Takes the lock, or returns None if another holds it."""
    try:
        descriptor = _open(path, mode)
    except OSError as error:
        raise MachineError(
            f"cannot use the lease folder {path.parent}: {error.strerror}. Make it writable for "
            "every runner's user (chmod 1777), or give --lease-dir"
        ) from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # A cleaner of temporary files may have removed it meanwhile.
        if os.path.samestat(os.fstat(descriptor), path.stat()):
            return Lock(path, descriptor)
    except (BlockingIOError, FileNotFoundError):
        pass
    os.close(descriptor)
    return None


def note_on(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(errors="replace")
    return ""


def _open(path: Path, mode: int) -> int:
    with contextlib.suppress(FileExistsError):
        path.parent.mkdir(parents=True)
        path.parent.chmod(0o1777)
    # In a sticky folder, Linux refuses a plain O_CREAT on another user's file.
    with contextlib.suppress(FileExistsError):
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL)
        os.fchmod(descriptor, mode)
        return descriptor
    with contextlib.suppress(PermissionError):
        if path.lstat().st_nlink == 1:  # never write through a link that another user planted
            return os.open(path, os.O_RDWR | os.O_NOFOLLOW)
    return os.open(path, os.O_RDONLY | os.O_NOFOLLOW)

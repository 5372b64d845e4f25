"""This process's line to ghbench, on which it waits while the other side has its turn."""

from __future__ import annotations

import contextlib
import fcntl
import os
import random
import subprocess
from pathlib import Path

from .protocol import ANSWERS, ASKS, CROWDED, LOCK

_RANKS = ("WORLD_SIZE", "OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS")
# Idle threads go on spinning, as OpenMP's do, so the whole process group is stopped. That takes a
# process outside the group, and inside the same container. It outlives ghbench, to undo the stop.
# And it is no child of the program, which may wait for all of those.
_RELAY = """
trap '' INT TERM PIPE
exec 3<&2 4<&0 2>/dev/null
while read -r ask; do
  kill -s STOP -- "$1"
  answer=
  echo "$ask" 1<> "$2" && read -r answer <&3
  kill -s CONT -- "$1"
  echo "$answer"
done <&4 &
"""


class Partner:
    def __init__(self, folder: Path, lock: int):
        self._lock = lock
        # What the allocator hands out next depends on the path and on cached bytecode, which
        # differ between the sides. This makes that a matter of chance.
        dice = random.SystemRandom()
        self._padding = [
            bytes(size) for size in dice.choices(range(1, 2048), k=dice.randrange(999))
        ]
        del self._padding[:: dice.randrange(2, 9)]
        answers = os.open(folder / ANSWERS, os.O_RDONLY | os.O_NONBLOCK)
        os.set_blocking(answers, True)
        group = -os.getpgrp() if os.getpgrp() > 1 else os.getpid()
        self._relay = subprocess.Popen(
            ["sh", "-c", _RELAY, "sh", str(group), str(folder / ASKS)],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=answers,  # sh cannot name a descriptor above 9
            start_new_session=True,
        )
        self._relay.wait()
        os.close(answers)

    @classmethod
    def of(cls, folder: Path) -> Partner | None:
        """The line, if the launch is one of a pair and this process is alone in wanting turns."""
        if not (folder / ASKS).exists():
            return None
        lock = os.open(folder / LOCK, os.O_RDWR)
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if all(os.environ.get(name, "1") in ("", "1") for name in _RANKS):
                return cls(folder, lock)
        (folder / CROWDED).touch()
        return None

    def wait_for_turn(self) -> tuple[int, float] | None:
        """The turn's length and the agreed time of a call, or None if there are no more turns."""
        assert self._relay.stdin and self._relay.stdout
        with contextlib.suppress(OSError, ValueError):
            self._relay.stdin.write(b"%d\n" % _own_core())
            core, steps, call = os.read(self._relay.stdout.fileno(), 256).split()
            _move_to(int(core))
            return int(steps), float(call)
        return None

    def close(self) -> None:
        for pipe in filter(None, (self._relay.stdin, self._relay.stdout)):
            pipe.close()
        os.close(self._lock)


def _own_core() -> int:
    with contextlib.suppress(OSError):
        return int(Path("/proc/thread-self/stat").read_bytes().rpartition(b")")[2].split()[36])
    return -1


def _move_to(core: int) -> None:
    """Goes on where the other side stopped, since a busy machine's cores differ in speed."""
    if core >= 0 and core in (allowed := os.sched_getaffinity(0)):
        os.sched_setaffinity(0, {core})
        os.sched_setaffinity(0, allowed)

"""Times a command inside a container, without the engine's own delay of 0.1 s or more."""

import os
import threading
import time
from pathlib import Path

# An image may have no clock finer than a second, so it only marks the two moments, on a pipe.
# Opened to read too, the pipe never blocks. The trap lets the command handle a signal first.
TIMED = """
(echo $$ > "$0.pid") 2>/dev/null
trap : INT TERM
mark() { { echo 1<> "$0"; } 2>/dev/null || :; }
mark; "$@"; status=$?; mark
exit $status
"""


class Stopwatch:
    def __init__(self, pipe: Path):
        os.mkfifo(pipe)
        pipe.chmod(0o666)
        self._pipe, self._descriptor = pipe, os.open(pipe, os.O_RDWR)
        self._marks: list[float] = []
        self._reader = threading.Thread(target=self._note_marks, daemon=True)
        self._reader.start()

    def _note_marks(self) -> None:
        while os.read(self._descriptor, 1) == b"\n":
            self._marks.append(time.perf_counter())

    def stop(self) -> float | None:
        """The command's seconds, or None if no marks arrived, as from an engine in a VM."""
        os.write(self._descriptor, b".")
        self._reader.join()
        os.close(self._descriptor)
        self._pipe.unlink()
        return self._marks[1] - self._marks[0] if len(self._marks) == 2 else None

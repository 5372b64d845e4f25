"""The reasons to stop early: a signal, or the deadline."""

import contextlib
import signal
import time
from collections.abc import Iterator

POLL_SECONDS = 0.1


class Stopped(Exception):
    """Raised by `Stop.check`, so that stopping unwinds through the same clean-up as an error."""


class Stop:
    """Tells when to stop. A signal only sets a flag: an exception could land inside a clean-up."""

    def __init__(self, deadline: float | None = None):
        self.deadline = deadline
        self.signal: signal.Signals | None = None

    @contextlib.contextmanager
    def listening(self) -> Iterator["Stop"]:
        def note(number: int, _frame: object) -> None:
            self.signal = signal.Signals(number)

        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup must keep working
            numbers.append(signal.SIGHUP)
        previous = {number: signal.signal(number, note) for number in numbers}
        try:
            yield self
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)

    def check(self) -> None:
        if self.signal:
            raise Stopped(f"the job was cancelled ({self.signal.name})")
        if self.deadline is not None and time.time() >= self.deadline:
            raise Stopped("--max-time was reached")

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        self.check()
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(left, POLL_SECONDS))
            self.check()

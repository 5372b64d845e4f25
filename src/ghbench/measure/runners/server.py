"""A server that cases are measured against: started, polled until it is ready, and watched."""

import contextlib
import http.client
import socket
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping

import psutil

from ghbench import console
from ghbench.machine.process import Sink
from ghbench.machine.stopping import Stop
from ghbench.measure.outcomes import CaseFailed, ServerDied
from ghbench.measure.patterns import LineSearch
from ghbench.measure.runners.nodes.ranks import Started
from ghbench.model.units import format_value
from ghbench.suite.placeholders import fill_text
from ghbench.suite.schema import ServerSettings

_POLL_TIMEOUT = 2  # a cancellation waits for it


class Server:
    def __init__(self, settings: ServerSettings, values: Mapping[str, str]):
        self._settings, self.port, self.has_served = settings, values["port"], False
        self._url = settings.ready and fill_text(settings.ready, values)
        self.startup_seconds = 0.0
        self._fatal, self._refusal = LineSearch(settings.fatal), ""

    @contextlib.contextmanager
    def running(self, start: Callable[[Sink], Started], stop: Stop) -> Iterator[None]:
        """Starts it, and waits until it is ready. Leaving the block ends all its ranks."""
        if self._answers():
            raise CaseFailed(
                f"something answers at {self._address} before its server has started. "
                "Stop that, or use {{ port }}"
            )
        self._process = start(self._fatal.take)
        with self._process:
            self._wait_until_ready(stop)
            yield

    def check(self) -> None:
        line = next(iter(list(self._fatal.found.values())), None)
        if line is None and self._process.exit_status is None:
            return
        self._process.end()  # so that its last words are in the log's tail
        ending = f"logged: {line}" if line else self._process.how_it_ended
        raise ServerDied(f"its server {ending}", self._process)

    def failure(self, message: str) -> CaseFailed:
        """A failure that comes with the end of the server's log, where its cause is."""
        return CaseFailed(message, self._process)

    def resident_memory(self) -> int:
        with contextlib.suppress(psutil.Error):
            return sum(each.memory_info().rss for each in self._process.family.members())
        return 0

    def _wait_until_ready(self, stop: Stop) -> None:
        start, limit = time.monotonic(), self._settings.ready_timeout
        while not self._answers():
            self.check()
            if (waited := time.monotonic() - start) > limit:
                raise CaseFailed(
                    f"its server did not answer at {self._address} within its ready-timeout "
                    f"of {format_value(limit, 's')} ({self._refusal})",
                    self._process,
                    "timeout",
                )
            stop.sleep(min(0.005 + waited / 100, 1))
        self.startup_seconds = time.perf_counter() - self._process.started
        self.check()
        console.say(f"The server is ready after {self.startup_seconds:.1f} s")

    @property
    def _address(self) -> str:
        return self._url or f"port {self.port}"

    def _answers(self) -> bool:
        try:
            if self._url:
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                direct.open(self._url, timeout=_POLL_TIMEOUT).close()
            else:
                socket.create_connection(("127.0.0.1", int(self.port)), _POLL_TIMEOUT).close()
        except (OSError, ValueError, http.client.HTTPException) as error:
            self._refusal = str(error)
            return False
        return True

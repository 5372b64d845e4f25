"""One command in its own session: timed, logged and streamed."""

import contextlib
import math
import os
import secrets
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from ghbench import console
from ghbench.errors import MachineError
from ghbench.machine.descendants import MARKER, Family, adopt_orphans
from ghbench.machine.guardian import guarded
from ghbench.machine.stopping import POLL_SECONDS
from ghbench.masking import Mask, WholeLines

Sink = Callable[[bytes], object]

# The runner allows 7.5 s between its SIGINT and its SIGTERM, for everything that we end.
GRACE_SECONDS = 2.0
_TAIL_BYTES, _TAIL_LINES = 4000, 20
_QUIET_SECONDS = 60


@dataclass
class Lifetime:
    """When a command and its descendants could write files, by the clock that files go by."""

    start: float = field(default_factory=time.time)
    end: float = math.inf

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


@dataclass(frozen=True)
class Output:
    """Where a command's output goes."""

    log: Path
    is_shown: bool = True
    on_stdout: Sink | None = None
    on_output: Sink | None = None  # stdout and stderr
    variables: Mapping[str, str] = field(default_factory=dict)  # its own, which may be secrets
    lifetime: Lifetime = field(default_factory=Lifetime)


def ending(status: int | None) -> str:
    if status is not None and status < 0:
        return f"was killed by signal {-status} ({signal.strsignal(-status)})"
    return f"exited with status {status}"


class Process:
    """A running command. Leaving the `with` block ends it and all its descendants."""

    def __init__(
        self,
        arguments: Sequence[str],
        folder: Path,
        env: Mapping[str, str],
        output: Output,
        end_elsewhere: Callable[[Sequence[signal.Signals]], object] | None = None,
    ):
        """Starts it. `end_elsewhere` gets the polite signals, to end what is no descendant."""
        self._output, self._end_elsewhere = output, end_elsewhere
        log, on_stdout = output.log, output.on_stdout
        self.exit_status: int | None = None
        self.seconds = self.exited = 0.0
        self.log = log
        self._tail, self._mask = b"", Mask({**env, **output.variables})
        self._exited, self._closing = threading.Event(), threading.Event()
        adopt_orphans()
        log.parent.mkdir(parents=True, exist_ok=True)
        self._log = log.open("ab", buffering=0)
        marker = secrets.token_hex(8)
        full_env = {**env, MARKER: marker}

        self.started = time.perf_counter()
        try:
            # Pipes, since `> /dev/stdout` would truncate a file. No preexec_fn, which costs a fork.
            self._child = subprocess.Popen(
                arguments,
                cwd=folder,
                env=full_env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if on_stdout else subprocess.STDOUT,
                start_new_session=True,
            )
        except OSError as error:
            self._log.close()
            raise MachineError(f"cannot start {arguments[0]}: {error}") from None
        self.family = Family(self._child.pid, marker)
        threading.Thread(target=self._await_exit, daemon=True).start()
        self._guard = contextlib.ExitStack()
        self._guard.enter_context(guarded(("family", f"{self._child.pid} {marker}")))
        pipes = {self._child.stdout: on_stdout, self._child.stderr: None}
        self._pump = threading.Thread(target=self._copy_output, args=[pipes], daemon=True)
        self._pump.start()

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.end()

    def wait(self, limit: float | None, check: Callable[[], object]) -> bool:
        """Whether it exited within `limit` seconds of its start. `check` may raise to give up."""
        until = self.started + (limit or float("inf"))
        sign_of_life = _QUIET_SECONDS
        while not self._exited.wait(max(0, min(POLL_SECONDS, until - time.perf_counter()))):
            check()
            if not self._output.is_shown and time.perf_counter() - self.started > sign_of_life:
                last_line = self.tail.rpartition("\n")[2][:200]
                console.say(f"  after {sign_of_life // 60} min: {last_line or 'no output yet'}")
                sign_of_life += _QUIET_SECONDS
            if time.perf_counter() >= until:
                return False
        return True

    def wait_for_exit(self) -> None:
        self._exited.wait()

    def end(self, *, interrupt_first: bool = False) -> None:
        """Ends it and its descendants. Unlike SIGTERM, SIGINT lets Python flush its files."""
        if self._closing.is_set():
            return
        polite = [signal.SIGINT, signal.SIGTERM] if interrupt_first else [signal.SIGTERM]
        if self._end_elsewhere:
            self._end_elsewhere(polite)
            self._exited.wait(0.5)  # for the rest of its output
        self.family.end([(number, GRACE_SECONDS) for number in polite])
        self._exited.wait(0.5)
        self._guard.close()
        self._output.lifetime.end = time.time()
        self._closing.set()
        self._pump.join()
        self._log.close()

    @property
    def tail(self) -> str:
        return "\n".join(self._tail.decode(errors="replace").splitlines()[-_TAIL_LINES:])

    @property
    def how_it_ended(self) -> str:
        return ending(self.exit_status)

    def _await_exit(self) -> None:
        _, status, self.usage = os.wait4(self._child.pid, 0)
        self.exited = time.perf_counter()
        self.seconds = self.exited - self.started
        self.exit_status = self._child.returncode = os.waitstatus_to_exitcode(status)
        self._exited.set()

    def _copy_output(self, pipes: Mapping[IO[bytes] | None, Sink | None]) -> None:
        with selectors.DefaultSelector() as selector, contextlib.ExitStack() as stack:
            streams = {pipe: (WholeLines(), sink) for pipe, sink in pipes.items() if pipe}
            for pipe, stream in streams.items():
                selector.register(stack.enter_context(pipe), selectors.EVENT_READ, stream)
            # A process that we may not signal can hold a pipe open for ever.
            reads_after_end = 64
            while selector.get_map() and reads_after_end > 0:
                ready = selector.select(POLL_SECONDS)
                if self._closing.is_set():
                    reads_after_end -= 1 if ready else 32
                for key, _ in ready:
                    if chunk := os.read(key.fd, 1 << 16):
                        self._deliver(chunk, *key.data)
                    else:
                        selector.unregister(key.fileobj)
        for stream in streams.values():
            self._deliver(b"", *stream)
        if self._output.is_shown and self._tail and not self._tail.endswith(b"\n"):
            console.echo(b"\n")

    def _deliver(self, raw: bytes, lines: WholeLines, sink: Sink | None) -> None:
        if not (chunk := self._mask(lines.take(raw))):
            return
        self._tail = (self._tail + chunk)[-_TAIL_BYTES:]
        if self._output.is_shown:
            console.echo(chunk)
        for listener in filter(None, [sink, self._output.on_output]):
            listener(chunk)
        with contextlib.suppress(OSError):  # keep draining, or a full disk would hang the command
            self._log.write(chunk)

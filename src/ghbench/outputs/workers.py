"""Runs cases in long-lived workers. A crash, a hang or a lack of memory costs one case."""

import contextlib
import json
import os
import secrets
import select
import socket
import tempfile
import time
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ghbench.errors import BadInput
from ghbench.machine.helper_copy import copy_helper
from ghbench.machine.process import Output, Process
from ghbench.machine.stopping import POLL_SECONDS, Stop
from ghbench.masking import Mask
from ghbench.model.params import Params
from ghbench.model.units import format_value
from ghbench.outputs.recording import Ending, RecordedCase

_START = "from ghbench.helper.worker import main; main()"
_IMPORT_SECONDS, _EXIT_SECONDS = 900, 3


@dataclass
class WorkerPool:
    python: str
    function: str
    seed: int
    timeout: float
    folder: Path
    frameworks: dict[str, str] = field(default_factory=dict)

    def run(
        self, cases: Mapping[str, Params], places: Sequence[Mapping[str, str]], stop: Stop
    ) -> Generator[RecordedCase, None, None]:
        """Runs the cases, with a worker for each environment in `places`. Closing it ends them."""
        waiting = deque(cases.items())
        with tempfile.TemporaryDirectory(prefix="ghbench-") as scratch:
            copy_helper(Path(scratch))
            workers = [_Worker(self, env, Path(scratch)) for env in places[: len(waiting)]]
            try:
                while workers:
                    stop.check()
                    yield from filter(None, (worker.step(waiting) for worker in workers))
                    workers = [worker for worker in workers if worker.is_running]
                    select.select([w.socket for w in workers], [], [], POLL_SECONDS * bool(workers))
            finally:
                for worker in workers:
                    worker.kill()
                for worker in workers:
                    worker.end()


class _Worker:
    def __init__(self, pool: WorkerPool, env: Mapping[str, str], scratch: Path):
        path = os.pathsep.join(filter(None, [str(scratch), env.get("PYTHONPATH")]))
        self._pool, self._env, self._scratch = pool, {**env, "PYTHONPATH": path}, scratch
        self._start()

    def _start(self) -> None:
        pool, token = self._pool, secrets.token_hex(6)
        self._archive, address = f"tensors-{token}.tar", str(self._scratch / token)
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.bind(address)
        self.socket.listen()
        self._case: str | None = None
        self._is_connected, self._received = False, b""
        self._until = time.monotonic() + _IMPORT_SECONDS
        arguments = ["-c", _START, address, pool.function, str(pool.folder / self._archive)]
        log = pool.folder / "workers.log"
        self._process = Process([pool.python, *arguments], Path.cwd(), self._env, Output(log))
        self.is_running = True

    def step(self, waiting: deque[tuple[str, Params]]) -> RecordedCase | None:
        """Does what can be done without waiting, and returns a case that has ended."""
        has_exited = self._process.exit_status is not None
        answer = self._answer()
        if answer is None and not has_exited and time.monotonic() < self._until:
            return None
        entry = self._entry(answer) if answer else None
        if answer is None:
            entry = self._lost("crash" if has_exited else "timeout")
        if answer is None or answer.get("is_spent") or not waiting:
            self.end(is_idle=answer is not None)
            if waiting:
                self._start()
            return entry
        self._case, params = waiting.popleft()
        self._until = time.monotonic() + self._pool.timeout
        request = {"name": self._case, "seed": self._pool.seed, "params": params}
        with contextlib.suppress(OSError):  # it has died, which the next step will find
            self.socket.sendall(json.dumps(request).encode() + b"\n")
        return entry

    def _answer(self) -> dict[str, Any] | None:
        while select.select([self.socket], [], [], 0)[0]:
            if not self._is_connected:
                with self.socket as listener:
                    self.socket, self._is_connected = listener.accept()[0], True
                continue
            chunk = b""
            with contextlib.suppress(ConnectionError):
                chunk = self.socket.recv(1 << 16)
            if not chunk:
                time.sleep(0.01)  # until its exit is seen
                return None
            self._received += chunk
            if chunk.endswith(b"\n"):
                line, self._received = self._received, b""
                return dict(json.loads(Mask()(line)))
        return None

    def _entry(self, answer: dict[str, Any]) -> RecordedCase:
        self._pool.frameworks |= answer.get("frameworks", {})
        archive = self._archive if answer["status"] == "ok" else ""
        return RecordedCase.model_validate(answer | {"name": self._case, "archive": archive})

    def _lost(self, status: Ending) -> RecordedCase:
        self.end()
        limit = format_value(self._pool.timeout if self._case else _IMPORT_SECONDS, "s")
        ending = self._process.how_it_ended if status == "crash" else f"took longer than {limit}"
        if self._case is None:
            said = self._process.tail.rpartition("\n")[2]
            raise BadInput(f"a worker {ending} while it imported {self._pool.function}: {said}")
        return RecordedCase(
            name=self._case, status=status, message=f"it {ending}", detail=self._process.tail
        )

    def kill(self) -> None:
        """Kills it at once, since ending many workers politely would outlast a cancelled job."""
        self._process.family.end([])

    def end(self, *, is_idle: bool = False) -> None:
        self.socket.close()
        if is_idle:  # it leaves by itself, where a signal would make its framework complain
            self._process.wait(time.perf_counter() - self._process.started + _EXIT_SECONDS, bool)
        self._process.end()
        self.is_running = False

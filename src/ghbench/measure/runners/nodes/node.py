"""Another node, as the executor sees it: one Slurm step, whose agent answers requests."""

import contextlib
import itertools
import json
import shlex
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ghbench
from ghbench.errors import GhbenchError, MachineError
from ghbench.machine.descendants import MARKER
from ghbench.machine.guardian import our_python
from ghbench.machine.process import Sink
from ghbench.machine.stopping import POLL_SECONDS
from ghbench.measure.runners.slurm import UNSEEN, one_task_on, unless_unseen, unseen_by
from ghbench.programs import start_talking, users_environment

_LEAVING_SECONDS, _SILENT_SECONDS = 15, 20


class NodeError(GhbenchError):
    """A node cannot serve the run. That is no fault of one side, and so ends the job."""

    exit_status = MachineError.exit_status


class Answer(Future[Any]):
    def __init__(self, node: "Node"):
        super().__init__()
        self.node = node


@dataclass
class RemoteCommand:
    node: "Node"
    number: int
    log: Path
    on_output: Sink | None
    on_exit: Callable[[], object]
    exit_status: int | None = None
    exited: float = 0  # by our clock, since the nodes' clocks may differ
    seconds: float = 0
    tail: str = ""


class Node:
    def __init__(self, name: str):
        self.name, self._numbers = name, itertools.count()
        self._waiting: dict[int, Answer] = {}
        self._commands: dict[int, RemoteCommand] = {}
        self._last_words, self._is_lost, self._lock = "", False, threading.Lock()
        needed = {
            "ghbench's environment (set GHBENCH_CACHE to a shared folder)": [Path(sys.executable)],
            "ghbench's code": [Path(ghbench.__file__).parent],
        }
        agent = shlex.join(our_python("ghbench.measure.runners.nodes.agent"))
        command = [*one_task_on(name), "--chdir=/", "sh", "-c", unless_unseen(needed, agent)]
        self._step = start_talking(command, users_environment() | {MARKER: "node"})
        threading.Thread(target=self._listen, daemon=True).start()

    def ask(self, method: str, **arguments: object) -> Answer:
        number, answer = next(self._numbers), Answer(self)
        request = json.dumps({"id": number, "method": method, "arguments": arguments}, default=str)
        with self._lock:
            if self._is_lost:
                answer.set_exception(self._loss)
            else:
                self._waiting[number] = answer
        assert self._step.stdin
        with contextlib.suppress(OSError, ValueError):  # its loss answers the request
            self._step.stdin.write(f"{request}\n".encode())
            self._step.stdin.flush()
        return answer

    def start(
        self, log: Path, on_output: Sink | None, on_exit: Callable[[], object], **arguments: object
    ) -> tuple[RemoteCommand, Answer]:
        number = next(self._numbers)
        self._commands[number] = command = RemoteCommand(self, number, log, on_output, on_exit)
        return command, self.ask("start", number=number, log=log, **arguments)

    def give_up(self) -> None:
        self._last_words = f"it has not answered for {_SILENT_SECONDS} s"
        self._lose()
        self._step.terminate()

    def tell_to_leave(self) -> None:
        assert self._step.stdin
        with contextlib.suppress(OSError):
            self._step.stdin.close()

    def see_off(self) -> None:
        until = time.monotonic() + _LEAVING_SECONDS
        while self._step.poll() is None and time.monotonic() < until:
            time.sleep(POLL_SECONDS / 5)
        self._step.terminate()  # upon which Slurm kills a step that is still there

    def _listen(self) -> None:
        assert self._step.stdout
        for line in self._step.stdout:
            try:
                self._take(json.loads(line))
            except (ValueError, LookupError, TypeError):  # Slurm's own words, or a traceback
                is_telling = UNSEEN not in self._last_words and line.strip()
                self._last_words = line.decode(errors="replace") if is_telling else self._last_words
        self._lose()

    def _lose(self) -> None:
        with self._lock:
            self._is_lost, unanswered, self._waiting = True, self._waiting, {}
        for answer in unanswered.values():
            answer.set_exception(self._loss)
        for number in list(self._commands):
            self._take({"command": number, "status": -signal.SIGKILL})

    def _take(self, said: dict[str, Any]) -> None:
        if "id" in said:
            answer = self._waiting.pop(said["id"])
            if "error" in said:
                answer.set_exception(Refusal(f"on {self.name}, {said['error']}"))
            else:
                answer.set_result(said["value"])
            return
        command = self._commands[said["command"]]
        if "output" in said and command.on_output:
            command.on_output(said["output"].encode("latin-1"))
        elif "status" in said and command.exit_status is None:
            command.exited, command.exit_status = time.perf_counter(), said["status"]
            command.on_exit()

    @property
    def _loss(self) -> NodeError:
        if UNSEEN in self._last_words:
            return NodeError(unseen_by(self.name, self._last_words))
        return NodeError(f"the node {self.name} is lost: {self._last_words.strip()}")


class Refusal(NodeError):
    """What an agent could not do."""


def answers(asked: Iterable[Answer], check: Callable[[], object] | None = None) -> list[Any]:
    """All are asked before any is waited for. What may take long needs a `check`, to give up."""
    futures, until = list(asked), time.monotonic() + _SILENT_SECONDS
    while wait(futures, POLL_SECONDS).not_done:
        if check:
            check()
        elif time.monotonic() > until:
            for node in {each.node for each in futures if not each.done()}:
                node.give_up()
    return [each.result() for each in futures]

"""What runs on each other node: it does there what the executor does on the first.

A request is a line of JSON on stdin, with an `id`, a method of `Agent` and its arguments. A line on
stdout answers it by that id. When stdin ends, so does all that the agent has started.
"""

import contextlib
import json
import os
import queue
import signal
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from ghbench.errors import GhbenchError, MachineError
from ghbench.machine.gpus.detect import find_gpus
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.guardian import start_guardian
from ghbench.machine.host import describe_environment
from ghbench.machine.leases import GpuPool, Lease
from ghbench.machine.process import Output, Process
from ghbench.machine.stopping import POLL_SECONDS, Stop, Stopped
from ghbench.machine.telemetry import Watch
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.runners.container import Container, remove_leftovers
from ghbench.measure.runners.process import Host
from ghbench.programs import users_environment
from ghbench.suite.plan import Leasing
from ghbench.suite.schema import ContainerSettings, PinBy

Json = dict[str, Any]
Gpus = int | Literal["all"] | None
_speaking = threading.Lock()


def _say(message: Json) -> None:
    with _speaking, contextlib.suppress(OSError):
        print(json.dumps(message), flush=True)


class Agent:
    def __init__(self, stop: Stop, cleanup: contextlib.ExitStack):
        self._stop, self._cleanup = stop, cleanup
        self._lease: Lease | None = None
        self._containers: dict[str, tuple[Container, contextlib.ExitStack]] = {}
        self._commands: dict[int, Process] = {}
        self._watch: Watch | None = None

    def join(
        self, name: str, leasing: Json, pin_by: PinBy, gpus: Gpus, memory: float | None
    ) -> Json:
        self._leasing, self._pin_by = Leasing.model_validate(leasing), pin_by
        own, inventory = self._leasing, find_gpus()
        remove_leftovers(own.folder)
        # Nodes may share the folder, and give their GPUs the same names.
        folder = own.folder.with_name(f"{own.folder.name}-{name}")
        tolerance = Tolerance(own.ignore_process)
        self._pool = GpuPool(inventory, folder, own.holder, own.wait, self._stop, tolerance)
        if gpus:
            self._lease = self._cleanup.enter_context(self._pool.acquire(gpus, memory))
        return describe_environment(inventory, ()).model_dump()

    def unseen(self, paths: list[str]) -> list[str]:
        return [path for path in paths if not os.path.lexists(path)]

    def wait_until_idle(self, gpus: Gpus) -> None:
        if lease := self._part(gpus):
            self._pool.wait_until_idle(lease)

    def open_container(
        self, name: str, settings: Json, scratch: str, folders: list[str], gpus: Gpus, log: str
    ) -> str | None:
        own = Container(ContainerSettings(**settings), Path(scratch), users_environment())
        options = self._pool.container_options(self._part(gpus), own.engine.kind, self._pin_by)
        self._containers[name] = own, (stack := contextlib.ExitStack())
        running = own.running(
            list(map(Path, folders)), options, self._leasing.folder, Path(log), self._stop.check
        )
        stack.enter_context(running)
        return own.digest()

    def close_container(self, name: str) -> None:
        if name in self._containers:
            self._containers.pop(name)[1].close()

    def start(
        self,
        number: int,
        command: str,
        folder: str,
        env: dict[str, str],
        variables: dict[str, str],
        gpus: Gpus,
        container: str | None,
        log: str,
    ) -> None:
        env = users_environment() | env
        env = lease.pinned(env, self._pin_by) if (lease := self._part(gpus)) else env
        runner = self._containers[container][0] if container else Host(env)

        def relay(chunk: bytes) -> None:
            _say({"command": number, "output": chunk.decode("latin-1")})

        def report_exit() -> None:
            process.wait_for_exit()
            _say({"command": number, "status": process.exit_status})

        output = Output(Path(log), False, None, relay, variables)
        self._commands[number] = process = runner.start(command, Path(folder), variables, output)
        threading.Thread(target=report_exit, daemon=True).start()

    def end(self, number: int, interrupt_first: bool) -> Json:
        if not (process := self._commands.pop(number, None)):
            raise MachineError("the command did not start")
        process.end(interrupt_first=interrupt_first)
        return {"seconds": process.seconds, "tail": process.tail}

    def watch(self, gpus: Gpus, container: str | None) -> None:
        self.drop_watch()
        hidden: Callable[[], set[int]] = (
            self._containers[container][0].hidden_pids if container else set
        )
        self._watch = Watch(self._part(gpus), self._pool.tolerance, (), hidden).__enter__()

    def watched(self) -> Json:
        watch = self._watch
        assert watch
        watch.__exit__(None)
        evidence = watch.evidence()
        usage = {"memory": watch.peak_gpu_memory, "energy": watch.energy}
        return usage | {"evidence": evidence and evidence.model_dump()}

    def drop_watch(self) -> None:
        if self._watch:
            self._watch.__exit__(Stopped)

    def leave(self) -> None:
        for number in list(self._commands):
            self.end(number, interrupt_first=False)
        for name in list(self._containers):
            self.close_container(name)

    def _part(self, gpus: Gpus) -> Lease | None:
        """The first so many of the node's leased GPUs."""
        if gpus is None or not (vendor := self._pool.inventory.vendor):
            return None
        held = list(self._lease.locks.items()) if self._lease else []
        return Lease(vendor, dict(held if gpus == "all" else held[:gpus]))


def _answer(agent: Agent, request: Json) -> Json:
    try:
        return {"value": getattr(agent, request["method"])(**request["arguments"])}
    except (GhbenchError, CaseFailed, OSError) as error:
        return {"error": error.with_last_words if isinstance(error, CaseFailed) else str(error)}


def main() -> None:
    requests, stop = queue.SimpleQueue[Json](), Stop()

    def listen() -> None:
        with open(
            0, "rb", closefd=False
        ) as lines:  # not sys.stdin, whose lock would block the exit
            for line in (line for line in lines if line.endswith(b"\n")):
                requests.put(json.loads(line))
        stop.signal = signal.SIGHUP

    threading.Thread(target=listen, daemon=True).start()
    start_guardian()
    with stop.listening(), contextlib.suppress(Stopped), contextlib.ExitStack() as cleanup:
        agent = Agent(stop, cleanup)
        try:
            while not stop.signal:
                with contextlib.suppress(queue.Empty):
                    request = requests.get(timeout=POLL_SECONDS)
                    _say({"id": request["id"], **_answer(agent, request)})
        finally:
            agent.leave()

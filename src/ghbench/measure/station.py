"""One side's place on the leased GPUs: its container, its server and its launches."""

import contextlib
import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from ghbench import console
from ghbench.machine.leases import Lease, Lessor, NoGpus
from ghbench.machine.telemetry import Watch, pids_in
from ghbench.measure.container import Container
from ghbench.measure.failure import CaseFailed, Crashed
from ghbench.measure.launch import Launch, launch, run_step
from ghbench.measure.workspace import Workspace
from ghbench.model.base import digest, slug
from ghbench.model.evidence import Environment, Image
from ghbench.suite.cases import Case
from ghbench.suite.schema import Benchmark
from ghbench.suite.sharing import server_key, setup_key

if TYPE_CHECKING:
    from ghbench.measure.server import Server


@dataclass
class Station:
    """For cases with the same GPUs and container. Everything starts when it is first needed."""

    workspace: Workspace
    lessor: Lessor
    lease: Lease | None
    environment: Environment
    logs: Path
    _container: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    _serving: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    _server: "Server | None" = None
    _server_key: object = None
    _server_pids: set[int] = field(default_factory=set)
    _server_is_fresh: bool = False
    _warm: set[str] = field(default_factory=set)
    # What could not be started is not tried again for each case that shares it.
    _broken: dict[object, CaseFailed] = field(default_factory=dict)
    is_described: bool = False

    def __enter__(self) -> "Station":
        if self.lease:
            self.workspace = replace(self.workspace, env=self.lease.pinned(self.workspace.env))
        return self

    def __exit__(self, *_: object) -> None:
        with self._container:
            self.stop_server()

    def log(self, case: Case, name: str) -> Path:
        side = self.workspace.side.name
        return self.logs / slug(case.name) / f"{name}{'' if side == 'head' else f'-{side}'}.log"

    def prepare(self, case: Case) -> None:
        """Raises the same failure for every case that shares what failed."""
        if failure := self._broken.get("container") or self._broken.get(server_key(case)):
            raise failure
        if case.settings.container and not self.workspace.container:
            try:
                self._start_container(case)
            except CaseFailed as failure:
                self._broken["container"] = failure
                raise
        self._set_up(case)
        if not self.is_described:
            self._describe()

    def measure(self, case: Case, name: str, seed: object, **given: str) -> Launch:
        """One launch, after the start of its server and its warm-up. `seed` is any plain data."""
        try:
            self._serve(case)
            if case.name not in self._warm:
                for number in range(1, case.settings.warmup + 1):
                    console.say(f"{case.name}: warm-up {number} of {case.settings.warmup}")
                    self._launch(case, f"warm-up-{number}", [seed, number], given)
                self._warm.add(case.name)
            return self._launch(case, name, seed, given)
        except CaseFailed:
            self.stop_server()  # it may still be working on the failed launch's requests
            raise
        finally:
            if case.settings.server and case.settings.server.restart:
                self.stop_server()

    def give_up(self, case: Case, failure: CaseFailed) -> None:
        """If it was its server that never came up, the server's other cases fail with it."""
        if failure is self._broken.pop("starting", None):
            self._broken[server_key(case)] = failure

    def stop_server(self) -> None:
        if self._server:
            self._warm.clear()
        self._server, self._server_pids = None, set()
        self._serving.close()

    def _start_container(self, case: Case) -> None:
        assert case.settings.container
        workspace, inventory = self.workspace, self.lessor.inventory
        container = Container(case.settings.container, workspace.scratch, workspace.env)
        gpus = self.lease.gpus if self.lease else inventory.gpus
        vendor, by = inventory.vendor, self.lease.pin_by if self.lease else "auto"
        self._container.enter_context(
            container.running(
                [workspace.side.folder, workspace.side.tree],
                vendor.container_options(container.engine.kind, gpus, by)
                if vendor and gpus
                else [],
                self.lessor.folder,
                self.log(case, "container"),
                self.lessor.stop.check,
            )
        )
        self.workspace = replace(workspace, container=container, setups={})
        if command := container.settings.setup:
            log = self.log(case, "container")
            shared = case.model_copy(update={"settings": Benchmark(run=command)})  # no `env`
            run_step("container's setup", command, shared, self.workspace, log, self._check)

    def _set_up(self, case: Case) -> None:
        if not (command := case.settings.setup):
            return
        setups, key = self.workspace.setups, setup_key(case)
        if key not in setups:
            setups[key], self.is_described = None, False
            if self._server_key != server_key(case):
                self.stop_server()
            try:
                run_step(
                    "setup", command, case, self.workspace, self.log(case, "setup"), self._check
                )
            except CaseFailed as failure:
                setups[key] = failure
        if earlier_failure := setups[key]:
            raise earlier_failure

    def _describe(self) -> None:
        packages, self.is_described = self.workspace.packages(), True
        if container := self.workspace.container:
            image = Image(digest=container.digest(), packages=packages)
            self.environment.images[container.settings.image] = image
        else:
            self.environment.packages = packages

    def _serve(self, case: Case) -> None:
        if self._server_key != (key := server_key(case)):
            self.stop_server()
        if self._server:
            return
        if self.lease and (key or self._server_key):
            try:
                self.lessor.wait_until_idle(self.lease)
            except NoGpus as error:
                raise CaseFailed(str(error)) from None
        self._server_key = key
        if case.settings.server:
            from ghbench.measure.server import Server  # urllib is slow to import

            server, log = Server(case.settings.server), self.log(case, "server")
            try:
                self._serving.enter_context(
                    server.running(case, self.workspace, log, self.lessor.stop)
                )
            except CaseFailed as failure:
                self._broken["starting"] = failure
                raise
            self._server, self._server_is_fresh = server, True
            # The GPUs were idle before, so these are its ranks, even if a container hides them.
            self._server_pids = pids_in(self.lease.read()) if self.lease else set()

    def _launch(self, case: Case, name: str, seed: object, given: dict[str, str]) -> Launch:
        given = given | {"seed": str(int(digest([case.name, seed]), 16) % 2**31)}
        if self._server and case.settings.server:
            given["port"] = self._server.port
            if (reset := case.settings.server.reset) and not self._server_is_fresh:
                log = self.log(case, "reset")
                run_step("reset", reset, case, self.workspace, log, self._check, **given)
            self._server_is_fresh = False
        self._check()
        contained = self.workspace.container.host_pids if self.workspace.container else set
        watch = Watch(self.lease, self.lessor.tolerance, self._server_pids, contained)
        try:
            done = launch(case, self.workspace, self.log(case, name), self._check, watch, **given)
        except Crashed:
            if self._server:  # a client notices a dying server first
                time.sleep(0.2)
            self._check()
            raise
        self._check_server()
        return done

    def _check(self) -> None:
        self.lessor.stop.check()
        self._check_server()

    def _check_server(self) -> None:
        if self._server:
            self._server.check()

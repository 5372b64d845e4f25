"""Measures on one side: it keeps the right server up, warms it, and watches the launch."""

import contextlib
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ghbench import console
from ghbench.machine.leases import NoGpus
from ghbench.machine.process import Sink
from ghbench.machine.telemetry import Watch, pids_in
from ghbench.measure.crew import Crew
from ghbench.measure.launch import launch, result_of
from ghbench.measure.nodes_watch import NodesWatch
from ghbench.measure.outcomes import CaseFailed, Crashed, Measurement
from ghbench.measure.preparation import Preparation
from ghbench.measure.runners.nodes.ranks import Started
from ghbench.measure.workspace import Workspace
from ghbench.model.base import digest
from ghbench.model.result import STARTUP_TIME
from ghbench.suite.cases import Case
from ghbench.suite.sharing import server_key

if TYPE_CHECKING:
    from ghbench.measure.runners.server import Server

_SHORT_PAUSE = 5.0


@dataclass
class SideRunner:
    preparation: Preparation
    _serving: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)
    _server: "Server | None" = None
    _server_key: object = None
    _server_pids: set[int] = field(default_factory=set)
    _warm: set[str] = field(default_factory=set)
    _busy_until: float = 0
    _failed_start: CaseFailed | None = None
    _broken_servers: dict[object, CaseFailed] = field(default_factory=dict)

    @property
    def workspace(self) -> Workspace:
        return self.preparation.workspace

    def prepare(self, case: Case) -> bool:
        if failure := self._broken_servers.get(server_key(case)):
            raise failure
        if self.preparation.needs_setup(case) and self._server_key != server_key(case):
            self.stop_server()
        return self.preparation.prepare(case)

    def measure(self, case: Case, name: str, seed: object, **given: str) -> Measurement:
        """Launches once, after the server's start and the warm-up. `seed` is any plain data."""
        try:
            self._serve(case)
            is_first = case.name not in self._warm
            self.warm_up(case, seed, given)
            done = self._launch(case, name, seed, given)
            if self._server and is_first:  # one start is one sample
                seconds = self._server.startup_seconds
                done.start = [result_of(case, STARTUP_TIME, seconds, "s", gate=False)]
            self._refuse_failed_requests(done)
            return done
        except CaseFailed:
            if self.workspace.kept:
                self.workspace.kept.note_cut()
            self.stop_server()  # it may still be working on the failed launch's requests
            raise
        finally:
            if case.settings.server and case.settings.server.restart:
                self.stop_server()

    def warm_up(self, case: Case, seed: object, given: dict[str, str]) -> None:
        if case.name not in self._warm:
            for number in range(1, case.settings.warmup + 1):
                console.say(f"{case.name}: warm-up {number} of {case.settings.warmup}")
                self._launch(case, f"warm-up-{number}", [seed, number], given)
            self._warm.add(case.name)

    def give_up(self, case: Case, failure: CaseFailed) -> None:
        """Makes a server that never came up fail its other cases too, at once."""
        if self.is_failed_start(failure):
            self._broken_servers[server_key(case)] = failure

    def is_failed_start(self, failure: CaseFailed) -> bool:
        return failure is self._failed_start

    def let_drain(self, seconds: float) -> None:
        """Keeps a backlog from the next launch: by a pause or, if that is quicker, a new start."""
        if self._server and seconds > max(self._server.startup_seconds, _SHORT_PAUSE):
            self.stop_server()
        elif self._server or self._server_key is None:
            self._busy_until = time.monotonic() + seconds

    def stop_server(self) -> None:
        if self._server:
            self._warm.clear()
            self._busy_until = 0
        self._server, self._server_pids = None, set()
        self._serving.close()

    def _serve(self, case: Case) -> None:
        pool, lease = self.preparation.pool, self.preparation.lease
        if self._server_key != (key := server_key(case)):
            self.stop_server()
        if self._server:
            return
        if lease and (key or self._server_key):
            try:
                with self.workspace.meter("waiting"):
                    pool.wait_until_idle(lease)
                    Crew(self.workspace, case).wait_until_idle(pool.stop.check)
            except NoGpus as error:
                self._failed_start = CaseFailed(str(error))
                raise self._failed_start from None
        self._server_key = key
        if settings := case.settings.server:
            from ghbench.measure.runners.server import Server  # urllib is slow to import

            console.say(f"Starting the server of {case.name}")
            values = self._serving.enter_context(self.workspace.placeholders(case))
            log, server = self.workspace.log(case, "server"), Server(settings, values)
            loads = self.workspace.builds.log_for(case, of_server=True)

            def start(scan: Sink) -> Started:
                if case.settings.node_count > 1:
                    crew, as_it_is = Crew(self.workspace, case), lambda command, _: command
                    return crew.start(settings.run, values, log, None, scan, as_it_is, loads=loads)
                env = case.settings.env
                return self.workspace.start(settings.run, env, values, log, None, scan, loads=loads)

            running = server.running(start, pool.stop)
            try:
                with self.workspace.meter("servers"):
                    self._serving.enter_context(running)
            except CaseFailed as failure:
                self._failed_start = failure
                raise
            # The GPUs were idle before, so these are its ranks, even if a container hides them.
            self._server, self._server_pids = server, pids_in(lease.read()) if lease else set()

    def _launch(self, case: Case, name: str, seed: object, given: dict[str, str]) -> Measurement:
        given = seeded(case, seed, given)
        if (pause := self._busy_until - time.monotonic()) > 0:
            self.preparation.pool.stop.sleep(pause)
        if (server := self._server) and case.settings.server:
            given["port"] = server.port
            if (reset := case.settings.server.reset) and server.has_served:
                self.workspace.run_step("reset", reset, case, self._check, **given)
            server.has_served = True
        self._check()
        pool, workspace = self.preparation.pool, self.workspace
        hidden = workspace.runner.hidden_pids
        here = self.preparation.lease, pool.tolerance, self._server_pids, hidden
        watch = NodesWatch(crew, *here) if (crew := Crew(workspace, case)).nodes else Watch(*here)
        if server:  # a short launch ends before the first sample
            watch.peak_host_memory = server.resident_memory()
        try:
            done = launch(case, workspace, workspace.log(case, name), self._check, watch, **given)
        except Crashed as crash:
            self._check_after_failure()
            if crash.delivered:  # that may still be compared
                workspace.builds.after_launch(case, workspace.runner)
            raise
        if server:
            server.check()
        programs = () if workspace.container else watch.programs
        workspace.builds.after_launch(case, workspace.runner, programs)
        return done

    def _refuse_failed_requests(self, done: Measurement) -> None:
        """Fails a launch that has only a failure to report. Load clients exit with 0 after one."""
        told = [each for run in done.readings for each in run.cases]
        has_results = any(run.results for run in done.readings)
        if self._server and len(told) == 1 and told[0].failed and not has_results:
            self._check_after_failure()
            raise self._server.failure(told[0].message)

    def _check_after_failure(self) -> None:
        if self._server:  # a client notices a dying server first
            time.sleep(0.2)
        self._check()

    def _check(self) -> None:
        self.preparation.pool.stop.check()
        if self._server:
            self._server.check()


def seeded(case: Case, seed: object, given: dict[str, str]) -> dict[str, str]:
    return given | {"seed": str(int(digest([case.inputs or case.name, seed]), 16) % 2**31)}

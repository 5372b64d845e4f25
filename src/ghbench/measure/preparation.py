"""Makes one side ready for a case: its container is started and its setup has run."""

import contextlib
from dataclasses import dataclass, field, replace

from ghbench.errors import MachineError
from ghbench.machine.host import PACKAGES_PROBE, packages_in
from ghbench.machine.leases import GpuPool, Lease
from ghbench.measure.crew import Crew
from ghbench.measure.half_builds import building
from ghbench.measure.harness import lay
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.runners.container import Container
from ghbench.measure.runners.nodes.node import Node
from ghbench.measure.toolchain import toolchain_digest
from ghbench.measure.workspace import Workspace
from ghbench.model.base import digest
from ghbench.model.evidence import Environment, Image
from ghbench.model.run import Purpose
from ghbench.suite.cases import Case
from ghbench.suite.schema import Benchmark, ContainerSettings
from ghbench.suite.sharing import container_key, setup_key


@dataclass
class Preparation:
    """Readies a side for cases with the same GPUs and container. What failed is not tried again."""

    workspace: Workspace
    pool: GpuPool
    lease: Lease | None
    environment: Environment  # gets the side's packages and image
    cleanup: contextlib.ExitStack
    _container_failure: CaseFailed | None = None
    _is_described: bool = False
    _has_kept_build: bool = False
    _nodes_ready: set[Node] = field(default_factory=set)

    def prepare(self, case: Case) -> bool:
        """Starts the container and runs the setup. Returns whether packages may have changed."""
        if self._container_failure:
            raise self._container_failure
        try:
            with self.workspace.meter("environments"):
                if case.settings.container and not self.workspace.container:
                    self._start_container(case, case.settings.container)
                crew = Crew(self.workspace, case)
                crew.open_containers(self._nodes_ready, self.pool.stop.check, self.cleanup)
        except CaseFailed as failure:
            self._container_failure = failure
            raise
        try:
            lay(self.workspace.side.harness, [case])
        except MachineError as error:
            raise CaseFailed(str(error)) from None
        with self.workspace.meter(self._purpose):
            self._put_back(case)
            self._set_up(case)
        if self._is_described:
            return False
        with self.workspace.meter("environments"):
            self._describe()
        return True

    @property
    def _purpose(self) -> Purpose:
        if self.workspace.kept:
            return "kept-builds"
        return "base-builds" if self.workspace.side.name == "base" else "builds"

    def _put_back(self, case: Case) -> None:
        if (kept := self.workspace.kept) and not self._has_kept_build:
            self._has_kept_build = True
            tools = toolchain_digest(self.workspace, case, self.pool)
            if not kept.put_back(digest(container_key(case)), tools):
                self.workspace.setups.clear()

    def _start_container(self, case: Case, settings: ContainerSettings) -> None:
        workspace, check = self.workspace, self.pool.stop.check
        container = Container(settings, workspace.scratch, workspace.env)
        running = container.running(
            [workspace.side.folder, workspace.side.tree],
            self.pool.container_options(self.lease, container.engine.kind, workspace.plan.pin_by),
            self.pool.folder,
            workspace.log(case, "container"),
            check,
        )
        self.cleanup.enter_context(running)
        self.workspace = replace(workspace, container=container, setups={})
        if settings.setup:
            without_env = case.model_copy(update={"settings": Benchmark(run=settings.setup)})
            with building(workspace.side.home, settings.setup):
                self.workspace.run_step("container's setup", settings.setup, without_env, check)

    def needs_setup(self, case: Case) -> bool:
        return bool(case.settings.setup) and setup_key(case) not in self.workspace.setups

    def _set_up(self, case: Case) -> None:
        setups, key = self.workspace.setups, setup_key(case)
        if case.settings.setup and self.needs_setup(case):
            setups[key], self._is_described = None, False
            try:
                with (
                    kept.building(key)
                    if (kept := self.workspace.kept)
                    else contextlib.nullcontext()
                ):
                    self._build(case, case.settings.setup)
            except CaseFailed as failure:
                setups[key] = failure
        if earlier_failure := setups.get(key):
            raise earlier_failure

    def _build(self, case: Case, setup: str) -> None:
        """Runs a setup, unless it was the side's last. A new container may have lost its work."""
        home = None if self.workspace.container else self.workspace.side.home
        mark = home and home / f"set-up-{digest(setup_key(case))}"
        if mark and mark.exists():
            return
        for earlier in home.glob("set-up-*") if home else ():
            earlier.unlink()
        with building(self.workspace.side.home, setup_key(case)):
            self.workspace.run_step("setup", setup, case, self.pool.stop.check)
        if mark:
            mark.touch()

    def _describe(self) -> None:
        packages = packages_in(self.workspace.python_output(PACKAGES_PROBE))
        self._is_described = True
        if container := self.workspace.container:
            image = Image(digest=container.digest(), packages=packages)
            self.environment.images[container.settings.image] = image
        else:
            self.environment.packages = packages

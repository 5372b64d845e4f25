"""Waits for idle GPUs, and holds them against the other ghbench jobs of the host."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from ghbench import console
from ghbench.errors import MachineError, abridge, counted
from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.gpus.vendor import Gpu, Inventory, Reading, Vendor
from ghbench.machine.locks import Lock, note_on, try_lock
from ghbench.machine.stopping import Stop
from ghbench.model.base import slug
from ghbench.model.units import format_value
from ghbench.suite.schema import PinBy

_PROGRESS_SECONDS = 60


class NoGpus(MachineError):
    """The GPUs that were asked for are not to be had."""


@dataclass
class Lease:
    vendor: Vendor
    locks: dict[Gpu, Lock]

    @property
    def gpus(self) -> list[Gpu]:
        return list(self.locks)

    def read(self) -> list[Reading]:
        return self.vendor.read(self.gpus)

    def pinned(self, env: Mapping[str, str], by: PinBy) -> dict[str, str]:
        return self.vendor.pinned(env, self.gpus, by)

    def keep_only(self, gpus: Sequence[Gpu]) -> None:
        for gpu in set(self.locks).difference(gpus):
            self.locks.pop(gpu).release()

    def __enter__(self) -> "Lease":
        return self

    def __exit__(self, *_: object) -> None:
        self.keep_only([])


@dataclass
class GpuPool:
    """Leases GPUs. A job asks only while it holds none, and one job at a time may collect GPUs.

    So no two jobs wait for each other, and a large job is not starved by small ones.
    """

    inventory: Inventory
    folder: Path
    holder: str
    limit: float
    stop: Stop
    tolerance: Tolerance = field(default_factory=Tolerance)
    _turn: Lock | None = None

    def acquire(self, wanted: int | Literal["all"], memory: float | None = None) -> Lease:
        gpus, vendor = self.inventory.gpus, self.inventory.vendor
        count = max(len(gpus), 1) if wanted == "all" else wanted
        asked = counted(count, "GPU") + (
            f" with {format_value(memory, 'B')} free" if memory else ""
        )
        fitting = [gpu for gpu in gpus if not (memory and gpu.memory and gpu.memory < memory)]
        fitting = fitting if wanted == "all" else _of_one_model(fitting, count)
        if not vendor or len(fitting) < count:
            has = f"this job has {len(fitting)}{' that large' if memory else ''}"
            has += " of one model" if len(self.inventory.models) > 1 else ""
            raise NoGpus(f"it needs {asked}, and {self.inventory.absence or has}")
        lease = Lease(vendor, {})
        try:
            self._wait(asked, lambda: self._collect(lease, fitting, count, memory))
        except BaseException:
            lease.keep_only([])
            raise
        finally:
            self._give_up_turn()
        lease.locks = {gpu: lease.locks[gpu] for gpu in gpus if gpu in lease.locks}
        return lease

    def container_options(self, lease: Lease | None, engine: str, by: PinBy) -> list[str]:
        """What gives a container the leased GPUs, or with no lease all of the job's."""
        vendor, gpus = self.inventory.vendor, lease.gpus if lease else self.inventory.gpus
        return vendor.container_options(engine, gpus, by) if vendor and gpus else []

    def wait_until_idle(self, lease: Lease) -> None:
        """Waits for the leased GPUs to be idle: a driver frees an ended process's memory late."""
        self._wait("the leased GPUs to be idle", lambda: list(self._unfit(lease, None).values()))

    def _wait(self, purpose: str, obstacles: Callable[[], list[str]]) -> None:
        start, announced = time.monotonic(), -float(_PROGRESS_SECONDS)
        while reasons := obstacles():
            waited, why = time.monotonic() - start, abridge(reasons, 8)
            if waited >= self.limit:
                raise NoGpus(
                    f"it waited {format_value(self.limit, 's')} for {purpose}: {why}. "
                    "Free the GPUs, raise `gpu-wait`, or name the process in `ignore-process`"
                )
            if waited - announced >= _PROGRESS_SECONDS:
                console.say(f"Waiting for {purpose} ({waited:.0f} of {self.limit:.0f} s): {why}")
                announced = waited
            self.stop.sleep(random.uniform(0.5, 1.5) * min(0.1 + waited / 20, 3))

    def _collect(
        self, lease: Lease, gpus: list[Gpu], count: int, memory: float | None
    ) -> list[str]:
        """Tries once to lock enough idle GPUs, and returns what is in the way."""
        leased = []
        for gpu in (gpu for gpu in gpus if gpu not in lease.locks):
            path = self.folder / f"gpu-{slug(gpu.id)}"
            if lock := try_lock(path):
                lock.note(self.holder)
                lease.locks[gpu] = lock
            else:
                leased.append(
                    f"GPU {gpu.index} is leased by {note_on(path)[:200] or 'another job'}"
                )
        # Read under the lock: before it, the last holder's benchmark may still have been running.
        unfit = self._unfit(lease, memory)
        lease.keep_only([gpu for gpu in lease.gpus if gpu not in unfit][:count])
        if len(lease.locks) == count:
            return []
        if count > 1 and len(lease.locks) + len(leased) >= count:
            self._turn = self._turn or try_lock(self.folder / "turn")
        else:  # waiting for a stranger's process must not block the other GPUs
            self._give_up_turn()
        if not self._turn:
            lease.keep_only([])
        return [*leased, *unfit.values()]

    def _unfit(self, lease: Lease, memory: float | None) -> dict[Gpu, str]:
        reasons = {}
        for gpu, reading in zip(lease.gpus, lease.read() if lease.gpus else [], strict=True):
            reason, free = self.tolerance.why_busy(gpu, reading), reading.memory_free
            if memory and not reason and (free or 0) < memory:
                reason = f"has {'unknown memory' if free is None else format_value(free, 'B')} free"
            if reason:
                reasons[gpu] = f"GPU {gpu.index} {reason}"
        return reasons

    def _give_up_turn(self) -> None:
        if self._turn:
            self._turn.release()
        self._turn = None


def _of_one_model(gpus: list[Gpu], count: int) -> list[Gpu]:
    """The GPUs of the largest model that has enough. Always the same, or a series would mix."""
    models = ([gpu for gpu in gpus if gpu.name == name] for name in sorted({g.name for g in gpus}))
    return max(models, key=lambda own: (min(len(own), count), own[0].memory or 0), default=[])

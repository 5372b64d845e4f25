"""Watches the machine during one launch, and says whether the launch was disturbed."""

import contextlib
import resource
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import psutil

from ghbench.errors import abridge
from ghbench.machine.gpus.occupancy import Tolerance, describe_process
from ghbench.machine.gpus.vendor import POWER_BRAKE, SLOWDOWN, THERMAL, Reading
from ghbench.machine.leases import Lease
from ghbench.model.evidence import GpuEvidence

SHORTEST_PAUSE = 0.1
# A sample is followed by a pause this many times as long as the CPU time that it took.
PAUSE_FACTOR = 400
# How many samples make a disturbance. The slowdown bit also shows during a change of clock.
_HARMFUL = {THERMAL: 1, POWER_BRAKE: 1, SLOWDOWN: 2}
# How long the driver may go on listing a process of ours after its end.
_LINGER_SECONDS = 2.0


class Watch:
    """A context manager that samples the machine in a launch. `expected` are a server's PIDs."""

    def __init__(
        self,
        lease: Lease | None,
        tolerance: Tolerance,
        expected: Collection[int],
        in_our_container: Callable[[], set[int]],
    ):
        self._in_our_container = in_our_container
        self.peak_host_memory = 0
        self.programs: set[str] = set()
        self._lease, self._tolerance = lease, tolerance
        self._ours = set(expected)
        self._foreign: dict[int, str] = {}
        self._unattributed: set[int] = set()
        self._before: list[Reading] = []
        self._during: list[list[Reading]] = []
        self._after: list[Reading] = []
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._sample_until_over, daemon=True)

    def __enter__(self) -> "Watch":
        self._before = self._read()
        self._blame(self._strangers(self._before))
        self._started = time.time()
        self._thread.start()
        return self

    def __exit__(self, error: object, *_: object) -> None:
        self._over.set()
        if error:  # a cancellation cannot wait for a vendor's tool
            return
        self._thread.join()
        self._after = latest = self._read()
        until = time.monotonic() + _LINGER_SECONDS
        while (left := self._strangers(latest)) and time.monotonic() < until:
            time.sleep(SHORTEST_PAUSE)
            latest = self._read()
        self._blame(left)

    def _read(self) -> list[Reading]:
        return self._lease.read() if self._lease else []

    def _sample_until_over(self) -> None:
        """Samples GPUs and host at separate paces: finding our processes can cost far more."""
        due = dict.fromkeys(
            (self._sample_gpus, self._sample_host), time.monotonic() + SHORTEST_PAUSE
        )
        while not self._over.wait(max(0, min(due.values()) - time.monotonic())):
            sample, start = min(due, key=due.__getitem__), _cpu_seconds()
            readings = sample()
            pause = max(SHORTEST_PAUSE, PAUSE_FACTOR * (_cpu_seconds() - start))
            due[sample] = time.monotonic() + pause
            self._attribute(readings)  # this costs only when a process is new

    def _sample_host(self) -> list[Reading]:
        descendants = _descendants()
        self._ours |= {process.pid for process in descendants}
        for process in descendants:
            with contextlib.suppress(psutil.Error, OSError):
                self.programs.add(process.exe())
        self.peak_host_memory = max(self.peak_host_memory, sum(map(_resident, descendants)))
        return []

    def _sample_gpus(self) -> list[Reading]:
        self._during.append(self._read())
        return self._during[-1]

    def _attribute(self, readings: list[Reading]) -> None:
        for pid in self._strangers(readings, self._unattributed):
            if _is_surely_foreign(pid, self._started):
                self._blame([pid])
            else:
                self._unattributed.add(pid)

    def _strangers(self, readings: list[Reading], known: Collection[int] = ()) -> set[int]:
        unknown = pids_in(readings).difference(self._ours, self._foreign, known)
        if unknown := {pid for pid in unknown if not self._tolerance.ignores(pid)}:
            self._ours |= {process.pid for process in _descendants()} | self._in_our_container()
        return unknown - self._ours

    def _blame(self, pids: Iterable[int]) -> None:
        self._foreign |= {pid: describe_process(pid) for pid in pids}

    @property
    def _readings(self) -> list[Reading]:
        return [reading for sample in (*self._during, self._after) for reading in sample]

    @property
    def _throttles(self) -> Counter[str]:
        samples = (*self._during, self._after)
        return Counter(n for s in samples for n in {n for r in s for n in r.throttles or ()})

    @property
    def peak_gpu_memory(self) -> float | None:
        """The fullest GPU's peak, or None where no sample saw the launch or its server on it."""
        during = [reading for sample in self._during for reading in sample]
        peak, idle = (max(map(_used, each), default=0) for each in (during, self._before))
        is_seen = peak > idle or not pids_in(during).isdisjoint(self._ours)
        return peak if peak and is_seen else None

    @property
    def energy(self) -> float | None:
        """The energy that the GPUs used. None, not 0, if a counter was read too soon to move."""
        used = [
            None if before.energy is None or after.energy is None else after.energy - before.energy
            for before, after in zip(self._before, self._after, strict=True)
        ]
        return sum(filter(None, used)) if used and all(each and each > 0 for each in used) else None

    def evidence(self) -> GpuEvidence | None:
        if not (self._lease and self._lease.gpus):
            return None

        def extreme(pick: Callable[[list[float]], float], name: str) -> float | None:
            known = [getattr(r, name) for r in self._readings if getattr(r, name) is not None]
            return pick(known) if known else None

        throttles = self._throttles
        reasons = [name for name, enough in _HARMFUL.items() if throttles[name] >= enough]
        if self._foreign:
            reasons.append(f"another process on the GPU, {abridge(self._foreign.values(), 3)}")
        optional = ("throttles", "processes")
        return GpuEvidence(
            gpus=[gpu.id for gpu in self._lease.gpus],
            samples=len(self._during) + 1,
            min_clock_mhz=extreme(min, "clock"),
            max_clock_mhz=extreme(max, "clock"),
            max_temperature_c=extreme(max, "temperature"),
            max_power_w=extreme(max, "power"),
            throttles=sorted(throttles),
            unattributed_pids=sorted(self._unattributed.difference(self._foreign, self._ours)),
            unknown=[n for n in optional if any(getattr(r, n) is None for r in self._readings)],
            disturbance=" and ".join(reasons),
        )


def pids_in(readings: Iterable[Reading]) -> set[int]:
    return {pid for reading in readings for pid in reading.processes or ()}


def _used(reading: Reading) -> float:
    """The GPU memory in use. With unified memory, only its processes can be added up."""
    return reading.memory_used or sum(filter(None, (reading.processes or {}).values()))


def _descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def _resident(process: psutil.Process) -> int:
    with contextlib.suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0


def _is_surely_foreign(pid: int, since: float) -> bool:
    """Whether a process cannot be the launch's. A new one in a container or Slurm step may be."""
    with contextlib.suppress(psutil.Error, OSError):
        process = psutil.Process(pid)
        if process.create_time() < since - 1:  # the kernel's boot time is in whole seconds
            return True
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        in_container = any(line.startswith("NSpid") and len(line.split()) > 2 for line in status)
        return not (in_container or any(p.name() == "slurmstepd" for p in process.parents()))
    return False


def _cpu_seconds() -> float:
    """The CPU time of this thread and of the vendor's tools."""
    tools = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.thread_time() + tools.ru_utime + tools.ru_stime

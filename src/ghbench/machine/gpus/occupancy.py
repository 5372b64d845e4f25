"""Whether a GPU is idle, and if not, why."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

import psutil

from ghbench.errors import abridge
from ghbench.machine.gpus.vendor import Gpu, Reading
from ghbench.model.units import format_value

# An old driver counts the memory that it reserves as used.
_RESERVED_BYTES, _RESERVED_SHARE = 2**30, 0.02
_IDLE_UTILIZATION = 10


def process_name(pid: int) -> str:
    """The name of a process, or "" for one that is gone or that a container hides."""
    with contextlib.suppress(psutil.Error):
        return psutil.Process(pid).name()
    return ""


def describe_process(pid: int) -> str:
    return f"{name} (PID {pid})" if (name := process_name(pid)) else f"PID {pid}"


@dataclass(frozen=True)
class Tolerance:
    """Globs for the names or PIDs of processes that may share a GPU. `*` accepts any GPU."""

    globs: Sequence[str] = ()

    def ignores(self, pid: int) -> bool:
        names = (process_name(pid), str(pid)) if self.globs else ()
        return any(fnmatchcase(name, glob) for glob in self.globs for name in names)

    def why_busy(self, gpu: Gpu, reading: Reading) -> str | None:
        if "*" in self.globs:
            return None
        processes = reading.processes or {}
        if others := [pid for pid in processes if not self.ignores(pid)]:
            return f"is used by {abridge(map(describe_process, others), 3)}"
        if reading.processes is None and None in (reading.memory_used, reading.utilization):
            return "does not report whether it is idle (`ignore-process: '*'` takes it anyway)"
        # A dead job's memory, and another container's processes, are in no list.
        unlisted = (reading.memory_used or 0) - sum(filter(None, processes.values()))
        reserved = max(_RESERVED_BYTES, _RESERVED_SHARE * (gpu.memory or 0))
        if unlisted > reserved and None not in processes.values():
            return f"has {format_value(unlisted, 'B')} in use by no visible process"
        if not processes and (reading.utilization or 0) > _IDLE_UTILIZATION:
            return f"is {reading.utilization:.0f}% busy"
        return None

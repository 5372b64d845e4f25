"""What on this machine will make numbers noisy, and the fix for each."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ghbench.machine.gpus.occupancy import Tolerance
from ghbench.machine.gpus.vendor import POWER_BRAKE, SLOWDOWN, THERMAL, Gpu, Reading, Vendor

_HOT = 80  # °C, for a GPU that has not started yet
_GOVERNOR = Path("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor")


class Noise(NamedTuple):
    where: str
    problem: str
    fix: str


def gpu_noise(vendor: Vendor, gpu: Gpu, reading: Reading, tolerance: Tolerance) -> Iterator[Noise]:
    where = f"GPU {gpu.index}"
    if busy := tolerance.why_busy(gpu, reading):
        yield Noise(where, f"it {busy}", "Free it, or name the process in ignore-process")
    for reason in sorted((reading.throttles or set()) & {THERMAL, POWER_BRAKE, SLOWDOWN}):
        yield Noise(where, f"it is slowed by {reason}", "Check its cooling and its power supply")
    if (reading.temperature or 0) >= _HOT:
        yield Noise(where, f"it is at {reading.temperature:.0f} °C", "Check its cooling")
    if reading.throttles is None:
        yield Noise(where, "it does not report throttling", "Watch the clocks in the run file")
    yield from (Noise(where, *advice) for advice in vendor.advice(gpu))


def host_noise() -> Iterator[Noise]:
    if _GOVERNOR.exists() and (governor := _GOVERNOR.read_text().strip()) != "performance":
        fix = "sudo cpupower frequency-set -g performance"
        yield Noise("CPU", f"its clock follows the {governor} governor", fix)
    load, cores = os.getloadavg()[0], os.cpu_count() or 1
    if load > cores / 2:
        yield Noise("CPU", f"the load is {load:.1f} on {cores} cores", "Stop the other work")

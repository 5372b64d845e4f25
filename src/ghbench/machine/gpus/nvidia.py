"""NVIDIA GPUs and their MIG instances, through NVML."""

import functools
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import psutil
import pynvml

from ghbench.machine.gpus.occupancy import process_name
from ghbench.machine.gpus.vendor import (
    POWER_BRAKE,
    SLOWDOWN,
    THERMAL,
    BrokenDriver,
    Gpu,
    Reading,
    Vendor,
    listed,
    pins,
)
from ghbench.suite.schema import PinBy

# By number, since the header and the binding name the bits differently.
_THROTTLES = {
    0x4: "the power cap",
    0x8: SLOWDOWN,
    0x10: "sync boost",
    0x20: THERMAL,
    0x40: THERMAL,
    0x80: POWER_BRAKE,
    0x200: "the board limit",
    0x400: "the reliability limit",
}
_FIXES = {
    pynvml.NVML_ERROR_LIBRARY_NOT_FOUND: "Install the driver's libraries; a container gets them "
    "with NVIDIA_DRIVER_CAPABILITIES=compute,utility",
    pynvml.NVML_ERROR_DRIVER_NOT_LOADED: "Load it with `sudo modprobe nvidia`, or reinstall it",
    pynvml.NVML_ERROR_LIB_RM_VERSION_MISMATCH: "It was upgraded while it was loaded: reboot",
}


def _optional(query: Callable[..., Any], *arguments: object) -> Any:
    try:
        return query(*arguments)
    except (pynvml.NVMLError, pynvml.NVMLLibraryMismatchError):
        return None


def _thousandths(number: int | None) -> float | None:
    return None if number is None else number / 1000


class Nvidia(Vendor):
    name = "nvidia"
    visibility_variables = ("CUDA_VISIBLE_DEVICES",)

    def __init__(self) -> None:
        # A MIG instance has its own memory and processes, and its board's clocks and heat.
        self._handles: dict[Gpu, tuple[Any, Any]] = {}
        self._instances: dict[Gpu, list[Gpu]] = {}

    def find(self) -> list[Gpu]:
        try:
            pynvml.nvmlInit()
            boards = _boards()
        except pynvml.NVMLError as error:
            has_library = error.value != pynvml.NVML_ERROR_LIBRARY_NOT_FOUND
            if not (has_library or Path("/dev/nvidiactl").exists()):
                return []
            fix = _FIXES.get(error.value, "See what `nvidia-smi` and `dmesg` say")
            raise BrokenDriver(f"the NVIDIA driver does not work ({error}). {fix}") from None
        self.driver = _optional(pynvml.nvmlSystemGetDriverVersion)
        if cuda := _optional(pynvml.nvmlSystemGetCudaDriverVersion):
            self.toolkit = f"{cuda // 1000}.{cuda % 1000 // 10}"
        for ordinal, (index, board) in enumerate(boards.items()):  # CUDA counts what it can open
            instances = [self._describe(index, mig, board) for mig in _mig_instances(board)]
            self._instances[self._describe(index, board, board, ordinal)] = instances
        return list(self._instances)

    def _describe(self, index: int, device: Any, board: Any, ordinal: int | None = None) -> Gpu:
        uuid = _optional(pynvml.nvmlDeviceGetUUID, device)
        memory = _optional(pynvml.nvmlDeviceGetMemoryInfo, device)
        name = _optional(pynvml.nvmlDeviceGetName, device) or "NVIDIA GPU"
        size = memory and memory.total
        gpu = Gpu(index, name, uuid or f"nvidia-{index}", uuid or str(index), size, ordinal)
        self._handles[gpu] = device, board
        return gpu

    def visible(self, gpus: list[Gpu]) -> list[Gpu]:
        setting = os.environ.get("CUDA_VISIBLE_DEVICES", "")
        if setting.startswith("MIG-"):
            return listed([mig for board in gpus for mig in self._instances[board]], setting)
        return [gpu for board in super().visible(gpus) for gpu in self._instances[board] or [board]]

    def read(self, gpus: Sequence[Gpu]) -> list[Reading]:
        return [_read(*self._handles[gpu], is_unified=gpu.memory is None) for gpu in gpus]

    def pin_variables(self, gpus: Sequence[Gpu], by: PinBy) -> dict[str, str]:
        """Pins by UUID beside a board in MIG mode, where CUDA does not number the other boards."""
        has_mig = any(self._instances.values())
        return super().pin_variables(gpus, "uuid" if by == "auto" and has_mig else by)

    def container_options(self, engine: str, gpus: Sequence[Gpu], by: PinBy) -> list[str]:
        if engine == "podman":
            return [word for gpu in gpus for word in ("--device", f"nvidia.com/gpu={gpu.pin}")]
        return ["--gpus", f'"device={pins(gpus)}"']  # Docker reads the value as a CSV row

    def takes_one_process(self, gpu: Gpu) -> bool:
        mode = _optional(pynvml.nvmlDeviceGetComputeMode, self._handles[gpu][0])
        return bool(mode == pynvml.NVML_COMPUTEMODE_EXCLUSIVE_PROCESS)

    def advice(self, gpu: Gpu) -> list[tuple[str, str]]:
        device, board = self._handles[gpu]
        smi, found = f"sudo nvidia-smi -i {gpu.index}", []
        if _optional(pynvml.nvmlDeviceGetPersistenceMode, board) == 0:
            found.append(("persistence mode is off, so each launch wakes it", f"{smi} -pm 1"))
        limit = _optional(pynvml.nvmlDeviceGetEnforcedPowerLimit, board)
        usual = _optional(pynvml.nvmlDeviceGetPowerManagementDefaultLimit, board)
        if limit and usual and limit < usual:
            problem = f"its power limit is {limit // 1000} W of the usual {usual // 1000} W"
            found.append((problem, f"{smi} -pl {usual // 1000}"))
        clock = _optional(pynvml.nvmlDeviceGetClockInfo, board, pynvml.NVML_CLOCK_SM)
        top = _optional(pynvml.nvmlDeviceGetMaxClockInfo, board, pynvml.NVML_CLOCK_SM)
        if clock and top and clock < top / 2:  # NVML has no query for a lock
            problem = f"its clock seems unlocked ({clock} of {top} MHz), so it follows the heat"
            found.append((problem, f"{smi} -lgc MHZ, with a clock that it can hold under load"))
        if device is not board:
            found.append(("a MIG instance shares its board's power", "Keep its neighbours idle"))
        return found


def _boards() -> dict[int, Any]:
    """The boards' handles by index, without those that a cgroup hides or that fell off the bus."""
    indices = range(pynvml.nvmlDeviceGetCount())
    handles = {index: _optional(pynvml.nvmlDeviceGetHandleByIndex, index) for index in indices}
    if handles and all(handle is None for handle in handles.values()):
        pynvml.nvmlDeviceGetHandleByIndex(0)  # raises the reason
    return {index: handle for index, handle in handles.items() if handle is not None}


def _mig_instances(board: Any) -> Iterator[Any]:
    if (_optional(pynvml.nvmlDeviceGetMigMode, board) or [0])[0]:
        for slot in range(_optional(pynvml.nvmlDeviceGetMaxMigDeviceCount, board) or 0):
            if instance := _optional(pynvml.nvmlDeviceGetMigDeviceHandleByIndex, board, slot):
                yield instance


def _read(device: Any, board: Any, *, is_unified: bool) -> Reading:
    processes = _processes(device)
    used, free = (
        (None, psutil.virtual_memory().available)
        if is_unified
        else _memory(device, processes or {})
    )
    # The MPS server stays between jobs, and does no work of its own.
    for pid in list(filter(_is_mps_server, processes or ())):
        assert processes
        used = used and max(0, used - (processes[pid] or 0))
        del processes[pid]
    use = _optional(pynvml.nvmlDeviceGetUtilizationRates, device)
    bits = _optional(pynvml.nvmlDeviceGetCurrentClocksEventReasons, board)
    if bits is None:  # drivers before 535
        bits = _optional(pynvml.nvmlDeviceGetCurrentClocksThrottleReasons, board)
    throttles = frozenset(name for bit, name in _THROTTLES.items() if bit & (bits or 0))
    energy = _optional(pynvml.nvmlDeviceGetTotalEnergyConsumption, board)
    return Reading(
        memory_used=used,
        memory_free=free,
        utilization=use and use.gpu,
        clock=_optional(pynvml.nvmlDeviceGetClockInfo, board, pynvml.NVML_CLOCK_SM),
        temperature=_optional(pynvml.nvmlDeviceGetTemperature, board, pynvml.NVML_TEMPERATURE_GPU),
        power=_thousandths(_optional(pynvml.nvmlDeviceGetPowerUsage, board)),
        energy=_thousandths(energy) if device is board else None,
        throttles=None if bits is None else throttles,
        processes=processes,
    )


def _memory(
    device: Any, processes: Mapping[int, float | None]
) -> tuple[float | None, float | None]:
    """The used and the free memory. Only version 2 of the call leaves out the driver's share."""
    query = functools.partial(_optional, pynvml.nvmlDeviceGetMemoryInfo, device)
    if not (memory := query(pynvml.nvmlMemory_v2) or query()):
        return None, None
    if _optional(pynvml.nvmlDeviceGetNumaNodeId, device) is None:
        return memory.used, memory.free
    # On Grace it is a node of the host, whose page cache fills it and gives way on demand.
    return None, memory.used + memory.free - sum(filter(None, processes.values()))


def _processes(device: Any) -> dict[int, float | None] | None:
    def running(kind: str) -> Any:
        versions = (getattr(pynvml, f"nvmlDeviceGet{kind}RunningProcesses_v{n}") for n in (3, 2))
        answers = (_optional(query, device) for query in versions)
        return next((answer for answer in answers if answer is not None), None)

    if (computing := running("Compute")) is None:
        return None
    others = [*(running("Graphics") or ()), *(running("MPSCompute") or ())]
    return {process.pid: process.usedGpuMemory for process in (*others, *computing)}


@functools.lru_cache(maxsize=256)
def _is_mps_server(pid: int) -> bool:
    name = process_name(pid) or _optional(pynvml.nvmlSystemGetProcessName, pid) or ""
    return name.endswith("nvidia-cuda-mps-server")

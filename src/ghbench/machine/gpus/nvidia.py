"""NVIDIA GPUs, through NVML."""

from collections.abc import Callable
from typing import Any

import pynvml

from ghbench.machine.gpus.inventory import Gpu, Inventory


def _optional(query: Callable[..., Any], *arguments: object) -> Any:
    try:
        return query(*arguments)
    except pynvml.NVMLError:
        return None


def find_gpus() -> Inventory:
    try:
        pynvml.nvmlInit()
        handles = [pynvml.nvmlDeviceGetHandleByIndex(i) for i in range(pynvml.nvmlDeviceGetCount())]
    except pynvml.NVMLError as error:
        return Inventory(absence=f"NVML: {error}")
    gpus = []
    for index, handle in enumerate(handles):
        memory = _optional(pynvml.nvmlDeviceGetMemoryInfo, handle)
        name = _optional(pynvml.nvmlDeviceGetName, handle) or "NVIDIA GPU"
        uuid = _optional(pynvml.nvmlDeviceGetUUID, handle)
        gpus.append(Gpu(index, name, uuid, memory.total if memory else None))
    cuda = _optional(pynvml.nvmlSystemGetCudaDriverVersion)
    return Inventory(
        gpus,
        driver=_optional(pynvml.nvmlSystemGetDriverVersion),
        toolkit=f"{cuda // 1000}.{cuda % 1000 // 10}" if cuda else None,
        absence="" if gpus else "the NVIDIA driver reports no GPU",
    )

"""AMD GPUs, through amd-smi."""

import contextlib
from collections.abc import Sequence
from typing import Any

from ghbench.machine.gpus.amd import ROCM, Amd, Card, amd_gpus
from ghbench.machine.gpus.tool import Tool, free_memory, number_in
from ghbench.machine.gpus.vendor import THERMAL, BrokenDriver, Gpu, Reading

_TOOL = Tool("amd-smi", str(ROCM / "bin"))
_BYTES = {"B": 1, "KB": 2**10, "MB": 2**20, "GB": 2**30}  # its MB are MiB
_THROTTLES = {
    "prochot_violation_status": THERMAL,
    "socket_thermal_violation_status": THERMAL,
    "hbm_thermal_violation_status": THERMAL,
    "vr_thermal_violation_status": THERMAL,
    "ppt_violation_status": "the power cap",
}


class AmdSmi(Amd):
    def find(self) -> list[Gpu]:
        cards = []
        for index, card in (_by_gpu("static") if _TOOL.path else {}).items():
            self.driver = _field(card, "driver", "version")
            name = _field(card, "asic", "market_name") or "AMD GPU"
            serial, bus = _field(card, "asic", "asic_serial"), _field(card, "bus", "bdf")
            cards.append(Card(index, name, serial, bus, _size(card, "vram", "size")))
        return amd_gpus(cards)

    def read(self, gpus: Sequence[Gpu]) -> list[Reading]:
        metrics, processes = {}, {}
        with contextlib.suppress(BrokenDriver):
            metrics = _by_gpu("metric")
            processes = _by_gpu("process")
        return [_reading(metrics.get(gpu.index), processes.get(gpu.index)) for gpu in gpus]


def _by_gpu(command: str) -> dict[int, Any]:
    document = _TOOL.json(command)
    cards = document.get("gpu_data") if isinstance(document, dict) else document
    if not isinstance(cards, list):
        raise _TOOL.fault(str(document))
    return {card["gpu"]: card for card in cards if isinstance(_field(card, "gpu"), int)}


def _field(data: Any, *path: str) -> Any:
    """The value at this path, or None. A value, a field or a whole section may be "N/A"."""
    for key in path:
        data = data.get(key) if isinstance(data, dict) else None
    return None if data == "N/A" else data


def _number(data: Any, *path: str) -> float | None:
    found = _field(data, *path)
    return number_in(found.get("value") if isinstance(found, dict) else found)


def _size(data: Any, *path: str) -> float | None:
    number = _number(data, *path)
    return number and number * _BYTES.get(_field(data, *path, "unit"), 2**20)


def _reading(card: Any, processes: Any) -> Reading:
    used = _size(card, "mem_usage", "used_vram")
    states = {key: _field(card, "throttle", key) for key in _THROTTLES}
    throttles = frozenset(_THROTTLES[key] for key, state in states.items() if state == "ACTIVE")
    return Reading(
        memory_used=used,
        memory_free=free_memory(_size(card, "mem_usage", "total_vram"), used),
        utilization=_number(card, "usage", "gfx_activity"),
        clock=_number(card, "clock", "gfx_0", "clk"),
        temperature=_number(card, "temperature", "hotspot") or _number(card, "temperature", "edge"),
        power=_number(card, "power", "socket_power"),
        energy=_number(card, "energy", "total_energy_consumption"),
        throttles=throttles if any(states.values()) else None,
        processes=_processes(_field(processes, "process_list")),
    )


def _processes(entries: Any) -> dict[int, float | None] | None:
    if not isinstance(entries, list):
        return None
    # With no process, `process_info` is a sentence. A process is listed on GPUs it does not use.
    memory = {
        int(pid): _size(entry, "process_info", "memory_usage", "vram_mem")
        for entry in entries
        if (pid := _number(entry, "process_info", "pid"))
    }
    return {pid: size for pid, size in memory.items() if size != 0}

"""What AMD's two status programs have in common: the runtime that they describe."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ghbench.machine.gpus.vendor import Gpu, Vendor, listed, ordinals
from ghbench.suite.schema import PinBy

ROCM = Path(os.environ.get("ROCM_PATH") or "/opt/rocm")
KFD_NODES = Path("/sys/class/kfd/kfd/topology/nodes")


class Amd(Vendor):
    name = "amd"
    toolkit_name = "ROCm"
    visibility_variables = ("ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES")

    def __init__(self) -> None:
        version = ROCM / ".info" / "version"
        self.toolkit = version.read_text().strip() if version.is_file() else None

    def visible(self, gpus: list[Gpu]) -> list[Gpu]:
        rocr, hip, cuda = map(os.environ.get, self.visibility_variables)
        # HIP takes CUDA's variable for its own. Slurm sets them all to the same list.
        for setting in dict.fromkeys([rocr, cuda if hip is None else hip]):
            gpus = gpus if setting is None else listed(gpus, setting)
        return gpus

    def pin_variables(self, gpus: Sequence[Gpu], by: PinBy) -> dict[str, str]:
        if by == "auto":  # Ray refuses ROCR's variable. To HIP, an empty list is no list.
            return {"HIP_VISIBLE_DEVICES": ordinals(gpus) or "-1"}
        return super().pin_variables(gpus, by)

    def container_options(self, engine: str, gpus: Sequence[Gpu], by: PinBy) -> list[str]:
        devices = ["--device", "/dev/kfd", "--device", "/dev/dri"]
        groups = ["--group-add", "keep-groups"] if engine == "podman" else []
        variables = (f"{name}={text}" for name, text in self.pin_variables(gpus, by).items())
        return [*devices, *groups, *(word for each in variables for word in ("--env", each))]


class Card(NamedTuple):
    """A GPU as a status program describes it."""

    place: int
    name: str
    serial: object
    bus: object
    memory: float | None


def amd_gpus(cards: Sequence[Card]) -> list[Gpu]:
    """The cards as GPUs in ROCm's order, with the kernel driver's UUIDs and not the tool's."""
    nodes, gpus = _kernel_nodes(), []
    for card in cards:
        serial = _uuid(str(card.serial))
        name, size = serial or f"amd-{card.bus or card.place}", int(card.memory or 0) or None
        gpu = Gpu(card.place, card.name, name, serial or str(card.place), size)
        if node := nodes.get(str(card.bus).lower()):
            gpu = replace(gpu, ordinal=node[0], pin=node[1] or str(node[0]))
        gpus.append(gpu)
    return sorted(_without_shared_ids(gpus), key=lambda gpu: int(ordinals([gpu])))


def _kernel_nodes() -> dict[str, tuple[int, str | None]]:
    """The number and the UUID of each GPU that this job may open, by its address on the bus."""
    nodes: dict[str, tuple[int, str | None]] = {}
    for folder in sorted(KFD_NODES.glob("[0-9]*"), key=lambda folder: int(folder.name)):
        with contextlib.suppress(OSError):  # a device cgroup hides it
            found = re.findall(r"^(\w+) (\d+)$", (folder / "properties").read_text(), re.M)
            node = {name: int(number) for name, number in found}
            if node.get("simd_count"):
                domain, at = node.get("domain", 0), node.get("location_id", 0)
                address = f"{domain:04x}:{at >> 8:02x}:{at >> 3 & 31:02x}.{at & 7}"
                nodes[address] = len(nodes), _uuid(f"{node.get('unique_id', 0):016x}")
    return nodes


def _uuid(serial: str) -> str | None:
    """ROCm's UUID for a serial number, or None for a consumer card, which has none."""
    digits = re.fullmatch(r"(?:0x|gpu-)?([0-9a-f]{8,16})", serial.lower())
    return f"GPU-{digits[1]:0>16}" if digits and digits[1].strip("0f") else None


def _without_shared_ids(gpus: list[Gpu]) -> list[Gpu]:
    # The partitions of one chip report one serial, so only their index tells them apart.
    if len({gpu.id for gpu in gpus}) == len(gpus):
        return gpus
    return [replace(gpu, id=f"{gpu.id}-{gpu.index}", pin=ordinals([gpu])) for gpu in gpus]

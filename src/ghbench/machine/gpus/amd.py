"""What AMD's two status programs have in common: the runtime that they describe."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from ghbench.machine.gpus.vendor import Gpu, Vendor, listed, pins

ROCM = Path(os.environ.get("ROCM_PATH") or "/opt/rocm")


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

    def container_options(self, engine: str, gpus: Sequence[Gpu]) -> list[str]:
        devices = ["--device", "/dev/kfd", "--device", "/dev/dri"]
        groups = ["--group-add", "keep-groups"] if engine == "podman" else []
        return [*devices, *groups, "--env", f"ROCR_VISIBLE_DEVICES={pins(gpus)}"]


def amd_gpu(index: int, name: str, serial: object, bus: object, memory: float | None) -> Gpu:
    """ROCR's UUID is the chip's unique id, which consumer cards lack."""
    digits = re.fullmatch(r"(?:0x|gpu-)?([0-9a-f]{8,16})", str(serial).lower())
    uuid = f"GPU-{digits[1]:0>16}" if digits and digits[1].strip("0f") else None
    size = int(memory) if memory else None
    return Gpu(index, name, uuid or f"amd-{bus or index}", uuid or str(index), size)


def without_shared_ids(gpus: list[Gpu]) -> list[Gpu]:
    """The partitions of one chip report one serial, so only their index tells them apart."""
    if len({gpu.id for gpu in gpus}) == len(gpus):
        return gpus
    return [Gpu(g.index, g.name, f"{g.id}-{g.index}", str(g.index), g.memory) for g in gpus]

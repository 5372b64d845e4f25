"""NVIDIA GPUs whose state a test, or the benchmark that it runs, can set."""

import subprocess
import sysconfig
from pathlib import Path

GIB = 2**30
POWER_CAP, SLOWDOWN, THERMAL = 0x4, 0x8, 0x40
FIRST_MIG = 100
IDLE = {
    **{"name": "NVIDIA H100", "driver": "570.86", "persistence": 1, "total": 80 * GIB},
    **{"used": GIB // 2, "utilization": 0, "processes": "", "reasons": 1, "clock": 1980},
    **{"temperature": 35, "milliwatts": 70_000, "millijoules": 1000},
}


def build_library(folder: Path) -> Path:
    """NVIDIA's own header checks the signatures."""
    header = next(Path(sysconfig.get_path("purelib"), "nvidia").rglob("nvml.h"))
    source, library = Path(__file__).with_name("nvml.c"), folder / "libnvidia-ml.so.1"
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-I", header.parent, "-o", library, source], check=True
    )
    return folder


class Gpus:
    def __init__(self, folder: Path, library: Path, count: int):
        self.folder, self.env = folder, {"RIG_GPUS": str(folder), "LD_LIBRARY_PATH": str(library)}
        for index in range(count):
            self.add(index)

    def add(self, index: int, **state: object) -> None:
        (self.folder / str(index)).mkdir(parents=True)
        self.set(index, **IDLE | {"uuid": f"GPU-{index}{index}aa"} | state)

    def set(self, index: int, **state: object) -> None:
        """None makes a query unsupported."""
        for name, value in state.items():
            path = self.folder / str(index) / name
            if value is None:
                path.unlink(missing_ok=True)
            else:
                path.with_suffix(".new").write_text(str(value))
                path.with_suffix(".new").replace(path)

"""Iluvatar GPUs, through ixsmi. It has no known query for throttling or energy."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence

from ghbench.machine.gpus.tool import Tool, free_memory, number_in
from ghbench.machine.gpus.vendor import BrokenDriver, Gpu, Reading, Vendor, pins
from ghbench.suite.schema import PinBy

_HOME = "/usr/local/corex"
_LIBRARIES = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), f"{_HOME}/lib64"]))
_TOOL = Tool("ixsmi", f"{_HOME}/bin", {"LD_LIBRARY_PATH": _LIBRARIES})
_STATE = "memory.used,utilization.gpu,temperature.gpu"
# One unknown field fails a whole query, and these differ between versions.
_POWER_FIELDS, _CLOCK_FIELDS = ("power.draw", "gpu.power.draw"), ("clocks.current.sm", "clocks.sm")


class Iluvatar(Vendor):
    name = "iluvatar"
    visibility_variables = ("CUDA_VISIBLE_DEVICES",)

    def find(self) -> list[Gpu]:
        if not _TOOL.path:
            return []
        rows = _query("uuid,memory.total,name")
        with contextlib.suppress(BrokenDriver):
            versions = dict(re.findall(r"(Driver|CUDA) Version: *(\d\S*)", _TOOL.text()))
            self.driver, self.toolkit = versions.get("Driver"), versions.get("CUDA")
        self._power, self._clock = _first_known(_POWER_FIELDS), _first_known(_CLOCK_FIELDS)
        return [
            Gpu(index, row["name"], _id(index, row), str(index), _bytes(row["memory.total"]))
            for index, row in rows.items()
        ]

    def read(self, gpus: Sequence[Gpu]) -> list[Reading]:
        rows, processes = {}, None
        with contextlib.suppress(BrokenDriver):
            rows = _query(",".join(filter(None, [_STATE, self._power, self._clock])))
            processes = _rows("--query-compute-apps=gpu_uuid,pid")
        return [self._reading(gpu, rows.get(gpu.index, {}), processes) for gpu in gpus]

    def _reading(self, gpu: Gpu, row: Mapping[str, str], listed: list[list[str]] | None) -> Reading:
        used = _bytes(row.get("memory.used"))
        pids = (int(each[-1]) for each in listed or () if each[0] == gpu.id and each[-1].isdigit())
        return Reading(
            memory_used=used,
            memory_free=free_memory(gpu.memory, used),
            utilization=number_in(row.get("utilization.gpu")),
            clock=number_in(row.get(self._clock)),
            temperature=number_in(row.get("temperature.gpu")),
            power=number_in(row.get(self._power)),
            processes=None if listed is None else dict.fromkeys(pids),
        )

    def container_options(self, engine: str, gpus: Sequence[Gpu], by: PinBy) -> list[str]:
        return ["--runtime", "iluvatar", "--env", f"IX_VISIBLE_DEVICES={pins(gpus)}"]


def _rows(query: str) -> list[list[str]]:
    lines = _TOOL.text(query, "--format=csv,noheader,nounits").splitlines()
    return [[cell.strip() for cell in line.split(",")] for line in lines]


def _query(fields: str) -> dict[int, dict[str, str]]:
    names, rows = fields.split(","), _rows(f"--query-gpu=index,{fields}")
    found = {
        int(index): dict(zip(names, cells, strict=True))
        for index, *cells in rows
        if index.isdigit() and len(cells) == len(names)
    }
    if rows and not found:
        raise _TOOL.fault(", ".join(rows[0]))
    return found


def _first_known(fields: Sequence[str]) -> str:
    for field in fields:
        with contextlib.suppress(BrokenDriver):
            _query(field)
            return field
    return ""


def _id(index: int, row: Mapping[str, str]) -> str:
    return row["uuid"] if row["uuid"].startswith("GPU-") else f"iluvatar-{index}"


def _bytes(mebibytes: str | None) -> int | None:
    number = number_in(mebibytes)
    return None if number is None else int(number * 2**20)

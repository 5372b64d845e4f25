"""AMD GPUs, through the older rocm-smi. It does not say which GPU a process is on."""

import contextlib
import re
from collections.abc import Sequence
from typing import Any

from ghbench.machine.gpus.amd import ROCM, Amd, Card, amd_gpus
from ghbench.machine.gpus.tool import Tool, free_memory, number_in
from ghbench.machine.gpus.vendor import BrokenDriver, Gpu, Reading

_TOOL = Tool("rocm-smi", str(ROCM / "bin"))
_IDENTITY = ("--showid", "--showuniqueid", "--showbus", "--showproductname", "--showdriverversion")
_STATE = ("--showuse", "--showtemp", "--showpower", "--showclocks")


class RocmSmi(Amd):
    def find(self) -> list[Gpu]:
        if not _TOOL.path:
            return []
        document = _ask(_IDENTITY)
        self.driver = _field(document.get("system"), "driver version")
        cards = []
        for key, card in document.items():
            if numbered := re.fullmatch(r"card(\d+)", key):
                name = _field(card, "card series") or "0x"
                if name.startswith("0x"):  # the vendor's id, where the card's name is not known
                    name = f"AMD {_field(card, '(gpu|device) id') or 'GPU'}"
                serial, bus = _field(card, "unique id"), _field(card, "pci bus")
                memory = _size(card, "vram total memory")
                cards.append(Card(int(numbered[1]), name, serial, bus, memory))
        return amd_gpus(cards)

    def read(self, gpus: Sequence[Gpu]) -> list[Reading]:
        document = {}
        with contextlib.suppress(BrokenDriver):
            document = _ask(_STATE)
        return [_reading(document.get(f"card{gpu.index}")) for gpu in gpus]


def _ask(options: Sequence[str]) -> dict[str, Any]:
    if isinstance(document := _TOOL.json(*options, "--showmeminfo", "vram"), dict):
        return document
    raise _TOOL.fault(str(document))


def _field(card: Any, pattern: str) -> str | None:
    """The first value whose key matches, since keys drift in case and wording between versions."""
    fields = card.items() if isinstance(card, dict) else ()
    found = (str(value) for key, value in fields if re.match(pattern, key, re.IGNORECASE))
    return next((value for value in found if value != "N/A"), None)


def _size(card: Any, name: str) -> float | None:
    mebibytes = number_in(_field(card, rf"{name} \(MiB\)"))
    return number_in(_field(card, rf"{name} \(B\)")) if mebibytes is None else mebibytes * 2**20


def _reading(card: Any) -> Reading:
    used = _size(card, "vram total used memory")
    sensor = _field(card, r"temperature \(sensor junction") or _field(card, "temperature")
    return Reading(
        memory_used=used,
        memory_free=free_memory(_size(card, "vram total memory"), used),
        utilization=number_in(_field(card, "(gpu|dcu) use")),
        clock=number_in(_field(card, "sclk clock speed")),
        temperature=number_in(sensor),
        power=number_in(_field(card, "(average|current socket) graphics package power")),
    )

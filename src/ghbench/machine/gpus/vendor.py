"""What ghbench needs from a GPU vendor. Every reading is optional, and None means unknown."""

import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ghbench.suite.schema import PinBy


@dataclass(frozen=True)
class Gpu:
    index: int
    name: str
    # The same in every container of the host, so that it can name a lease.
    id: str
    # What the vendor's visibility variable takes: a UUID where it may, else the index.
    pin: str
    memory: int | None = None
    # The number that the vendor's runtime gives it, where that is not its status tool's index.
    ordinal: int | None = None


@dataclass(frozen=True)
class Reading:
    memory_used: float | None = None
    memory_free: float | None = None
    utilization: float | None = None  # %
    clock: float | None = None  # MHz
    temperature: float | None = None  # °C
    power: float | None = None  # W
    energy: float | None = None  # J, counted from some time in the past
    throttles: frozenset[str] | None = None
    processes: Mapping[int, float | None] | None = None  # the memory of each PID


# Any other throttle reason, such as a power cap, is recorded and is no disturbance.
THERMAL, POWER_BRAKE, SLOWDOWN = "thermal throttling", "the power brake", "a hardware slowdown"


class BrokenDriver(Exception):
    """The vendor's software is there, and does not work."""


class Vendor(ABC):
    name: str
    # Each narrows down the list that the one before it leaves.
    visibility_variables: tuple[str, ...]
    driver: str | None = None
    toolkit: str | None = None
    toolkit_name = "CUDA"

    @abstractmethod
    def find(self) -> list[Gpu]:
        """All its GPUs, and none if its software is absent. Raises BrokenDriver."""

    @abstractmethod
    def read(self, gpus: Sequence[Gpu]) -> list[Reading]:
        """A reading of each GPU. It never raises: what cannot be read is unknown."""

    @abstractmethod
    def container_options(self, engine: str, gpus: Sequence[Gpu], by: PinBy) -> list[str]:
        """The options that give a Docker or Podman container just these GPUs."""

    def pinned(self, env: Mapping[str, str], gpus: Sequence[Gpu], by: PinBy) -> dict[str, str]:
        """`env` with only these GPUs visible."""
        rest = {name: text for name, text in env.items() if name not in self.visibility_variables}
        return rest | self.pin_variables(gpus, by)

    def pin_variables(self, gpus: Sequence[Gpu], by: PinBy) -> dict[str, str]:
        """The variables that pin GPUs, by default as numbers, which vLLM, sglang and Ray parse."""
        if by == "uuid":
            return {self.visibility_variables[0]: pins(gpus)}
        return {self.visibility_variables[0]: ordinals(gpus), "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}

    def visible(self, gpus: list[Gpu]) -> list[Gpu]:
        for name in self.visibility_variables:
            if name in os.environ:
                gpus = listed(gpus, os.environ[name])
        return gpus

    def takes_one_process(self, gpu: Gpu) -> bool:
        return False

    def advice(self, gpu: Gpu) -> list[tuple[str, str]]:
        """Settings that will make its numbers noisy, each with its fix."""
        return []


@dataclass
class Inventory:
    """The GPUs that this job may use."""

    vendor: Vendor | None = None
    gpus: list[Gpu] = field(default_factory=list)
    absence: str = ""  # why there is none
    is_broken: bool = False

    @property
    def models(self) -> list[str]:
        return sorted({gpu.name for gpu in self.gpus})


def pins(gpus: Sequence[Gpu]) -> str:
    return ",".join(gpu.pin for gpu in gpus)


def ordinals(gpus: Sequence[Gpu]) -> str:
    """The GPUs' numbers, joined by commas. A MIG instance has none, so its UUID stands in."""
    numbers = (gpu.index if gpu.ordinal is None else gpu.ordinal for gpu in gpus)
    pairs = zip(gpus, numbers, strict=True)
    return ",".join(gpu.pin if gpu.pin.startswith("MIG-") else str(n) for gpu, n in pairs)


def _is_named(gpu: Gpu, prefix: str) -> bool:
    return gpu.id.lower().startswith(prefix) or gpu.pin.lower().startswith(prefix)


def listed(gpus: Sequence[Gpu], setting: str) -> list[Gpu]:
    """The GPUs that CUDA's variable lists by index or UUID prefix, up to the first bad entry."""
    chosen: list[Gpu] = []
    for word in map(str.strip, setting.split(",")):
        if word.isdecimal():
            found = list(gpus[int(word) : int(word) + 1])
        else:
            found = [gpu for gpu in gpus if word and _is_named(gpu, word.lower())]
        if len(found) != 1 or found[0] in chosen:
            break
        chosen += found
    return chosen

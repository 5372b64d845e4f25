"""What GPUs a machine has."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Gpu:
    index: int
    name: str
    uuid: str | None = None
    memory: int | None = None


@dataclass
class Inventory:
    gpus: list[Gpu] = field(default_factory=list)
    driver: str | None = None
    toolkit: str | None = None
    absence: str = ""  # why there is no GPU

"""What a user may say about figures. Cheap to import."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class FigureOptions:
    x: str | None = None
    hue: str | None = None
    # Globs. With none, every metric is drawn.
    metric: tuple[str, ...] = ()
    kind: Literal["auto", "bars", "lines", "frontier"] = "auto"
    # None: logarithmic where the values lie far apart.
    log: bool | None = None
    # In the stored unit. None: a line at 1 for ratios.
    reference_line: float | None = None
    title: str | None = None
    # New names for benchmarks, metrics, params and param values. Values are drawn in this order.
    label: tuple[tuple[str, str], ...] = ()

    @property
    def labels(self) -> dict[str, str]:
        return dict(self.label)

    def renamed(self, name: str) -> str:
        return self.labels.get(name, name)

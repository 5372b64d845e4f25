"""What a user may say about figures. Cheap to import."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal


@dataclass(frozen=True)
class FigureOptions:
    x: str | None = None
    hue: str | None = None
    # Globs. With none, every metric is drawn.
    metrics: tuple[str, ...] = ()
    kind: Literal["auto", "bars", "lines", "frontier"] = "auto"
    # None: logarithmic where the values lie far apart.
    log: bool | None = None
    # In the stored unit. None: a line at 1 for ratios.
    reference: float | None = None
    title: str | None = None
    # New names for benchmarks, metrics, params and param values. Values are drawn in this order.
    labels: Mapping[str, str] = field(default_factory=dict)

    def renamed(self, name: str) -> str:
        return self.labels.get(name, name)

"""What a user may say about figures. Cheap to import."""

from dataclasses import dataclass
from typing import Literal

from ghbench.model.units import RATIO

NEVER_NEGATIVE = ("s", "B", RATIO)
# A positive value whose deviation is over this share of it owes that to a few large outliers.
SKEWED = 0.75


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
    def chooses_plots(self) -> bool:
        return bool(self.metric or self.x or self.hue or self.kind != "auto")

    @property
    def labels(self) -> dict[str, str]:
        return dict(self.label)

    def renamed(self, name: str) -> str:
        return self.labels.get(name, name)

"""What a race has found."""

from typing import Literal

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.params import Params
from ghbench.model.units import Better

RANKING_FILE = "ranking.json"
Place = Literal["best", "tied", "undecided", "worse", "failed"]


class Ranked(Model):
    values: dict[str, str]
    status: Place
    estimate: float | None = None
    change: float | None = Field(None, description="Against the best: estimate / its estimate - 1.")
    interval: tuple[float, float] | None = Field(None, description="Of that change.")
    launches: int = 0
    note: str = ""


class Ranking(Model):
    benchmark: str
    params: Params
    metric: str
    unit: str = ""
    better: Better | None = None
    candidates: list[Ranked]


class Rankings(Model):
    rankings: list[Ranking]
    launches: int

"""What one job will measure. Plain data, so that it can be handed to another process."""

from pathlib import Path

from ghbench.model.base import Model
from ghbench.model.run import RunHeader, Shard
from ghbench.suite.cases import Case
from ghbench.suite.schema import PythonRecipe


class Side(Model):
    """A tree to measure."""

    name: str
    tree: Path
    folder: Path  # where its commands run


class Plan(Model):
    header: RunHeader
    shard: Shard
    suite: str
    cases: list[Case]
    sides: list[Side]
    python: PythonRecipe | None = None
    testbed: str | None = None  # None: what the results say, else what is detected
    deadline: float | None = None  # seconds since the epoch

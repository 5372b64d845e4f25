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


class Leasing(Model):
    folder: Path
    holder: str
    wait: float
    ignore_process: list[str]


class Plan(Model):
    header: RunHeader
    shard: Shard
    suite: str
    cases: list[Case]
    sides: list[Side]
    leasing: Leasing
    record_env: list[str]
    python: PythonRecipe | None = None
    testbed: str | None = None  # None: what the results say, else what is detected
    deadline: float | None = None  # seconds since the epoch

"""What one job will measure. Plain data, so that it can be handed to another process."""

import functools
from pathlib import Path

from pydantic import ConfigDict, Field

from ghbench.model.base import Model
from ghbench.model.noise import SeriesNoise
from ghbench.model.params import Params
from ghbench.model.result import SeriesKey
from ghbench.model.run import Run, RunHeader, Shard, SideName
from ghbench.suite.cases import Case
from ghbench.suite.focus import Focus
from ghbench.suite.schema import PinBy, PythonRecipe, SlurmSettings

USUAL_BUDGET = 80  # launches


class Harness(Model):
    """The files of a side's tree that head's copies may replace."""

    root: Path
    copies: Path  # holds both versions, in `own` and `head`
    files: list[str]


class Keeping(Model):
    """What becomes of the folders that `keep` names."""

    folders: list[str]
    store: Path
    may_store: bool


class Side(Model):
    """A tree to measure."""

    name: SideName
    tree: Path
    folder: Path  # where its commands run
    python: PythonRecipe | None = None
    python_folder: Path | None = None  # where its paths start, if not in the checkout's `folder`
    cases: dict[str, Case] = Field(default_factory=dict)  # as it defines them itself
    harness: Harness | None = None
    keeping: Keeping | None = None
    home: Path | None = None  # in a bisection, keeps its builds from one run to the next

    def own(self, case: Case) -> Case:
        return self.cases.get(case.name, case)


class Leasing(Model):
    folder: Path
    holder: str
    wait: float
    ignore_process: list[str]


class PairedRun(Model):
    cases: int  # how many share the error rate, in all shards
    margin: float
    max_rounds: int | None = None
    max_change: float | None = None
    has_time_budget: bool = False
    measures_on: bool = False
    added: list[str] = Field(default_factory=list)  # cases that the base cannot be expected to run
    harnessed: list[str] = Field(default_factory=list)  # cases that the base runs with head's files
    new_words: set[str] = Field(default_factory=set)  # which only head's copy of those files has
    noise: list[SeriesNoise] = Field(default_factory=list)
    focus: Focus | None = None
    expect_faster: float | None = None

    @property
    def gates_unasked_outputs(self) -> bool:
        return bool(self.expect_faster or self.focus)

    @property
    def budget(self) -> int:
        return launch_budget(self.max_rounds)

    @property
    def is_patient(self) -> bool:
        """Whether the user has given it time, in place of a number of launches."""
        return self.has_time_budget and not self.max_rounds

    @functools.cached_property
    def usual_noise(self) -> dict[SeriesKey, float]:
        return {each.key: each.noise for each in self.noise}


def launch_budget(rounds: int | None) -> int:
    """The most launches of a case, on both sides together."""
    return 4 * rounds if rounds else USUAL_BUDGET


class Calibration(Model):
    launches: int  # the most for each case
    seconds: float | None  # about how long all cases may take


class RecordedRecipe(Model):
    """What setup-gpu-env built, for a paired run to build again."""

    recipe: PythonRecipe
    folder: Path


class Entry(Model):
    """A case of a race, as one candidate runs it."""

    case: str  # in the plan
    candidate: int
    side: int  # which has its build
    benchmark: str
    params: Params  # the others, which tell its rankings apart


class Race(Model):
    candidates: list[dict[str, str]]
    entries: list[Entry]
    trusted: int  # the candidate whose outputs the others must give
    metric: str | None
    margin: float


class Plan(Model):
    model_config = ConfigDict(frozen=True)

    header: RunHeader
    shard: Shard
    cases: list[Case]
    sides: list[Side]
    checkout: Side | None = None  # the user's own, where that is none of the sides
    leasing: Leasing
    record_env: list[str]
    pin_by: PinBy = "auto"
    params: Params = Field(default_factory=dict)  # for every case that lacks them
    capacities: dict[str, float] = Field(default_factory=dict)  # as history last saw them
    paired: PairedRun | None = None
    race: Race | None = None
    earlier: Run | None = None  # this shard's first pass, of which `cases` are measured again
    testbed: str | None = None  # None: what the results say, else what is detected
    slurm: SlurmSettings | None = None
    calibration: Calibration | None = None
    shows_output: bool = False
    deadline: float | None = None  # seconds since the epoch

    @property
    def compares_outputs(self) -> bool:
        focus = self.paired.focus if self.paired else None
        return bool(self.race or self.paired) and not (focus and focus.series)

    @property
    def node_count(self) -> int:
        return max((case.settings.node_count for case in self.cases), default=1)

    @property
    def has_container(self) -> bool:
        return any(side.own(case).settings.container for side in self.sides for case in self.cases)

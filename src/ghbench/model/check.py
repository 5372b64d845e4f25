"""A check: what one judging, or one recording without a verdict, made of some shards."""

from datetime import datetime, timezone
from typing import Annotated, Any, get_args

from pydantic import AfterValidator, Field

from ghbench.model.base import Model
from ghbench.model.result import Series
from ghbench.model.verdict import FailOn


def _in_utc(moment: datetime) -> datetime:
    return moment.astimezone(timezone.utc) if moment.tzinfo else moment.replace(tzinfo=timezone.utc)


Moment = Annotated[datetime, AfterValidator(_in_utc)]


class Said(Model):
    """A series' verdict, as its check worded it."""

    state: str = Field("", description="The report's word for it. Empty if it is not gated.")
    note: str = ""
    old: float | None = None
    change: float | None = None
    interval: tuple[float, float] | None = None
    fails_from: FailOn | None = None


class Check(Model):
    date: Moment
    job: str = Field("", description="The job that gathered its shards. Empty if that is unknown.")
    attempt: int = Field(1, description="Of the job that made this check.")
    shards: dict[str, int] = Field(default_factory=dict, description="The attempt of each.")
    shortfalls: list[str] = Field(default_factory=list, description="What did not arrive.")
    fail_on: FailOn | None = Field(None, description="null: nothing judged these shards.")
    exit_status: int = 0
    fails_from: FailOn | None = Field(None, description="The first level that it fails.")
    headline: str = ""
    accepted_by: str | None = None
    accept_label: str | None = Field(None, description="The label that would accept it.")
    verdicts: dict[str, dict[int, Said]] = Field(
        default_factory=dict, description="By shard, and by a result's place in that."
    )
    absent: list[tuple[Series, Said]] = Field(
        default_factory=list, description="The verdicts on series that no shard holds."
    )
    report: list[dict[str, Any]] = Field(
        default_factory=list, description="Outside a pull request, without the rows that pass."
    )

    @property
    def is_judged(self) -> bool:
        return self.fail_on is not None

    def covers(self, other: "Check") -> bool:
        """Whether it is about all the shards that the other is about."""
        return self.shards.items() >= other.shards.items()

    def fails_for(self, said: Said) -> bool:
        """Whether that verdict is one of those that failed it."""
        levels = get_args(FailOn)
        reached = levels[: levels.index(self.fail_on or "never") + 1]
        return bool(self.exit_status) and said.fails_from in reached

"""A step that was intended."""

from pydantic import Field

from ghbench.model.base import Model
from ghbench.model.result import Series


class Acceptance(Model):
    commit: str = Field("", description="The first commit with the new level.")
    run_id: str = Field("", description="Or the first run with it.")
    series: list[Series] = Field(default_factory=list, description="If empty, all that step there.")
    reason: str

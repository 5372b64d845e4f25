"""The names of stored runs, which give their date and commit without a download."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Any, NamedTuple

from ghbench.model.base import digest
from ghbench.model.run import Run

TRUNK, BRANCHES = "trunk", "branches"
NO_COMMIT = "none"

_PATH = re.compile(
    r"(?P<area>trunk|branches|pr/\d+)/(?P<date>\d{4}/\d\d/\d\dT\d{6})"
    r"-(?P<commit>[0-9a-f]{4,12}|none)-(?P<run>[0-9a-f]{12})\.jsonl"
)


class RunName(NamedTuple):
    """The name of a stored run. Names sort by date, to the second."""

    date: str
    commit: str
    run: str
    area: str

    @property
    def path(self) -> str:
        return f"{self.area}/{self.date}-{self.commit}-{self.run}.jsonl"

    @property
    def pr(self) -> int | None:
        return int(self.area[3:]) if self.area.startswith("pr/") else None

    @staticmethod
    def date_text(date: datetime) -> str:
        return f"{date.year:04}/{date:%m/%dT%H%M%S}"


def run_names(paths: Iterable[str]) -> list[RunName]:
    """The names of the runs among these paths, oldest first."""
    matches = filter(None, map(_PATH.fullmatch, paths))
    return sorted(RunName(*match.group(*RunName._fields)) for match in matches)


def name_for(run: Run, date: datetime, in_trunk: bool) -> RunName:
    area = TRUNK if in_trunk else f"pr/{run.pr.number}" if run.pr else BRANCHES
    sha = (run.commit_sha or "").lower()
    commit = sha[:12] if re.fullmatch(r"[0-9a-f]{4,}", sha) else NO_COMMIT
    return RunName(RunName.date_text(date), commit, run_hash(run), area)


def run_id(run: Run) -> str:
    """The run's id, or a digest of its content where it has none."""
    if run.run_id:
        return run.run_id
    # Without what is added to a file later, or what a later release reads from the same file.
    added: dict[str, Any] = {
        "shards": {"__all__": {"gate"}},
        "results": {"__all__": {"work", "paired", "rounding"}},
        "checks": True,
        "merged_by": True,
    }
    return f"content-{digest(run.model_dump(mode='json', exclude_defaults=True, exclude=added))}"


def run_hash(run: Run) -> str:
    return digest(run_id(run))

"""A history: runs go in, and baselines and trends come out."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ghbench.errors import abridge, counted
from ghbench.git.branch import RemoteBranch
from ghbench.history import marker, order
from ghbench.history.baselines import Ancestors, find_baseline
from ghbench.history.names import BRANCHES, TRUNK, RunName, run_hash, run_id, run_names
from ghbench.history.reader import Damaged, Reader, StoredRun
from ghbench.history.recording import Recording
from ghbench.history.store import Changes, DirectoryStore, Store
from ghbench.history.trends import gather
from ghbench.model.base import digest
from ghbench.model.merging import merge, newest_results, same_commit
from ghbench.model.run import Run
from ghbench.model.trend import Trend
from ghbench.verdict.baseline import Baseline

if TYPE_CHECKING:
    from ghbench.model.timeline import Timeline


class Added(NamedTuple):
    shards: int
    checks: int


def open_history(where: Path | RemoteBranch) -> "History":
    """Opens a history. A directory or a branch that does not exist yet reads as empty."""
    return History(DirectoryStore(where) if isinstance(where, Path) else where)


class History:
    def __init__(self, store: Store) -> None:
        marker.check(store)
        self._store = store
        self.reader = Reader(store)
        self.arguments: list[str] = []  # what names it in a command that a person is to type

    def __str__(self) -> str:
        return str(self._store)

    @property
    def damaged(self) -> list[str]:
        """A sentence for each file that was needed so far and could not be read."""
        return list(self.reader.damaged.values())

    def record(self, runs: Sequence[tuple[Run, bool]]) -> Added:
        """Adds the shards and the checks that history lacks, in one commit, and counts each.

        Each run comes with whether it belongs to trunk.
        """
        now, added = datetime.now(timezone.utc), Added(0, 0)

        def change() -> Changes:
            nonlocal added
            recording = Recording(self.reader, runs, now)
            added = Added(recording.new_shards, recording.new_checks)
            return recording.changes()

        if runs:
            ids = dict.fromkeys(run_id(run) for run, _ in runs)
            self._store.update(change, f"Record {counted(len(ids), 'run')}: {abridge(ids, 3)}")
        return added

    def first_asked(self, question: object) -> datetime | None:
        """When anyone first asked this. Only a folder can tell, since a job may not push."""
        if not isinstance(self._store, DirectoryStore):
            return None
        return self._store.first_asked(digest(question))

    def baseline(
        self,
        run: Run,
        ancestors: Ancestors,
        depth: int = 60,
        trunk_only: bool = True,
        branch: str | None = None,
        before: datetime | None = None,
    ) -> Baseline:
        """Each series' last `depth` values from other runs, at the commits `ancestors` gives.

        The runs of `branch` count as trunk's do. With `before`, no later run counts.
        """
        own = run_hash(run)
        self.reader.continue_into(run.results)
        others = [n for n in self.newest_first(trunk_only and not branch) if n.run != own]
        if before:
            others = [name for name in others if name.date <= RunName.date_text(before)]
        return find_baseline(self.reader, others, run, ancestors, depth, branch)

    def trends(self, last: int | None = None) -> list[Trend]:
        """The trend of every series of trunk, or of its `last` runs, by date."""
        names = self.newest_first(trunk_only=True)[:last]
        self.reader.continue_into()
        return gather(order.newest_first(self.reader, names, by_commit=False))

    def latest(self, trunk_only: bool = True) -> Run | None:
        """The newest run that can be read, with the newest attempt of each shard."""
        return next(self._whole_runs(self.newest_first(trunk_only)), None)

    def timeline(self, ancestry: list[str], trunk_only: bool = True) -> "Timeline":
        """The timeline of every run. While trunk is empty, other branches stand in for it."""
        from ghbench.history.timeline import read_timeline  # numpy is slow to import

        areas = {TRUNK} if trunk_only and self.newest_first(trunk_only) else {TRUNK, BRANCHES}
        self.reader.continue_into()
        timeline = read_timeline(self.reader, self.names(), areas, ancestry)
        timeline.store = self.arguments
        return timeline

    def find(self, wanted: str) -> Run | None:
        """The run with this id, or else a commit's newest result of each series, trunk's first."""
        excluded = self.reader.notes.excluded
        names = self.names_for(wanted)
        names.sort(key=lambda name: (name.run not in excluded, name.area == TRUNK, name))
        counted_ones = [name for name in names if name.run not in excluded] or names
        return newest_results(self._whole_runs(counted_ones[::-1]))

    def names(self) -> list[RunName]:
        """The names of the stored runs, oldest first."""
        return run_names(self._store.paths())

    def names_for(self, wanted: str) -> list[RunName]:
        """The names of the run with this id, or else of the runs at this commit."""
        names, run = self.names(), digest(wanted)
        is_commit = re.fullmatch("[0-9a-f]{6,}", wanted)
        at_commit = [name for name in names if is_commit and same_commit(name.commit, wanted)]
        return [name for name in names if name.run == run] or at_commit

    def _whole_runs(self, names: list[RunName]) -> Iterator[Run]:
        for batch in order.batches(names, 1):
            for stored in order.newest_first(self.reader, batch, by_commit=False):
                with suppress(Damaged):
                    yield self._whole(stored)

    def _whole(self, stored: StoredRun) -> Run:
        parts = [(stored.name.path, part) for part in self.reader.parts(stored)]
        return Run.model_validate(dict(merge(parts, stored.header)) | stored.first_line.run)

    def newest_first(self, trunk_only: bool) -> list[RunName]:
        """The names of the runs that count, which leaves out pull requests and excluded runs."""
        areas = {TRUNK} if trunk_only else {TRUNK, BRANCHES}
        excluded = self.reader.notes.excluded
        return [n for n in reversed(self.names()) if n.area in areas and n.run not in excluded]

"""Works out the files that add runs to a history."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ghbench.errors import BadInput
from ghbench.history import imported_series, marker, names, stored
from ghbench.history.names import NO_COMMIT, TRUNK, RunName
from ghbench.history.reader import Reader
from ghbench.history.store import Changes
from ghbench.history.stored import Json, StoredShard
from ghbench.model.check import Check
from ghbench.model.merging import merge, same_commit
from ghbench.model.result import IMPORTED
from ghbench.model.run import Run, RunHeader

ShardKey = tuple[str, int]


@dataclass
class _File:
    name: RunName
    header: Json = field(default_factory=dict)
    # Stored shards are written back as they were read, with any fields of a later release.
    shards: dict[ShardKey, tuple[Run, StoredShard]] = field(default_factory=dict)
    checks: list[tuple[str, str]] = field(default_factory=list)
    gave_to_trunk: bool = False

    def accepts(self, name: RunName) -> bool:
        """Whether the run belongs here. A workflow run may span several commits or areas."""
        return name.area == self.name.area and self.fits_commit(name)

    def fits_commit(self, name: RunName) -> bool:
        return name.commit == NO_COMMIT or same_commit(name.commit, self.name.commit)

    def knows(self, check: Check) -> bool:
        """Whether it has the check. To record shards again without a verdict says nothing new."""
        known = (Check.model_validate_json(text) for _, text in self.checks)
        return any(
            each.date == check.date and each.covers(check)
            if check.is_judged
            else (each.shards, each.shortfalls) == (check.shards, check.shortfalls)
            for each in known
        )

    def encode(self) -> bytes | None:
        if self.gave_to_trunk and not self.shards:
            return None
        return stored.encode(
            self.header, [self.shards[key][1] for key in sorted(self.shards)], self.checks
        )


class Recording:
    """The changes that add `runs` to the store as it is now. Writes nothing."""

    def __init__(self, reader: Reader, runs: Sequence[tuple[Run, bool]], now: datetime) -> None:
        self.new_shards = self.new_checks = 0
        self._now = now
        self._shared = {} if marker.check(reader.store) else {marker.PATH: marker.CONTENT}
        self._changed: dict[str, _File] = {}
        self._files: dict[str, list[_File]] = defaultdict(list)

        hashes = {names.run_hash(run) for run, _ in runs}
        related = [name for name in names.run_names(reader.store.paths()) if name.run in hashes]
        for old in reader.runs(related, strict=True):
            pairs = zip(reader.parts(old), old.shards(), strict=True)
            shards = {_key(part): (part, packed) for part, packed in pairs}
            self._files[old.name.run].append(
                _File(old.name, old.first_line.run, shards, old.first_line.checks)
            )

        for run, in_trunk in runs:
            date = run.run_date or now
            dated = run.model_copy(update={"run_id": names.run_id(run), "run_date": date})
            self._add(dated, names.name_for(dated, date, in_trunk))

    def changes(self) -> Changes:
        """The files to write, in an order that leaves a sound history after each one."""
        files = sorted(self._changed.values(), key=lambda file: file.gave_to_trunk)
        return {**self._shared, **{file.name.path: file.encode() for file in files}}

    def _add(self, run: Run, name: RunName) -> None:
        files = self._files[name.run]
        lacking = [part for part in run.split_into_shards() if self._lacks(part, name)]
        file = next((file for file in files if file.accepts(name)), None)
        news = (check for check in run.checks if lacking or check.is_judged or check.shortfalls)
        checks = [check for check in news if not (file and file.knows(check))]
        if files and not (lacking or (checks and (file or not run.shards))):
            return
        if not file:
            files.append(file := _File(name))
        file.header = _joint_header(file, run)
        file.checks += map(stored.pack_check, checks)
        self.new_checks += len(checks)
        for part in lacking:
            packed, shared = stored.pack_shard(part)
            packed[0].recorded = RunName.date_text(self._now)
            file.shards[_key(part)] = part, packed
            self._shared |= shared
            if any(result.case == IMPORTED for result in part.results):
                self._shared[imported_series.MARK] = b""
        _refuse_overlap(file)
        self._changed[file.name.path] = file
        self.new_shards += len(lacking)

    def _lacks(self, part: Run, name: RunName) -> bool:
        """Whether the shard must be added. One outside trunk that belongs to it moves there."""
        key = _key(part)
        for file in self._files[name.run]:
            if key not in file.shards:
                continue
            if _content(file.shards[key][0]) != _content(part) or not file.fits_commit(name):
                raise BadInput(
                    f"Attempt {key[1]} of shard '{key[0]}' of run {part.run_id} is already in the "
                    f"history ({file.name.path}), with different content. A stored shard never "
                    "changes: give this one its own run id or shard name."
                )
            if name.area != TRUNK or file.name.area == TRUNK:
                return False
            del file.shards[key]
            file.gave_to_trunk = True
            self._changed[file.name.path] = file
        return True


def _key(part: Run) -> ShardKey:
    return part.shards[0].name, part.shards[0].attempt


def _content(part: Run) -> object:
    return [
        r.model_dump(exclude={*stored.NOT_STORED, "work", "paired"}) for r in part.results
    ], list(map(stored.stored_case, part.cases))


def _joint_header(file: _File, run: Run) -> Json:
    header = stored.pack_header(run) | file.header
    # A newer attempt supersedes what an older one's merge had to reject.
    newest = max((attempt for _, attempt in file.shards), default=0)
    is_rerun = any(shard.attempt > newest for shard in run.shards)
    earlier = [] if is_rerun else header.get("rejected", [])
    header["rejected"] = list(dict.fromkeys([*earlier, *run.rejected]))
    return {name: value for name, value in header.items() if value != []}


def _refuse_overlap(file: _File) -> None:
    if len(file.shards) > 1:
        parts = [part.model_copy(update={"rejected": []}) for part, _ in file.shards.values()]
        labelled = [(f"attempt {part.shards[0].attempt}", part) for part in parts]
        if rejected := merge(labelled, RunHeader()).rejected:
            raise BadInput(f"Run {parts[0].run_id} cannot be recorded: {rejected[0]}.")

"""Finds a file that one side runs, and that the other side or an earlier job has built."""

import contextlib
import time
from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ghbench.files import cache_folder
from ghbench.machine.process import Lifetime
from ghbench.machine.shelf import hold
from ghbench.measure.load_log import LoadLog
from ghbench.measure.outcomes import CaseFailed
from ghbench.measure.runners.process import Found, Runner
from ghbench.measure.shared_files import is_in_an_environment, is_in_harness, may_be_shared
from ghbench.model.base import digest
from ghbench.model.run import SideName
from ghbench.model.verdict import Cause
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan, Side
from ghbench.suite.sharing import server_key

_MARKS = "built-by-launches"
_CLOCK_TICK = 0.011  # a file's time lags the clock by up to 10 ms


class Command(NamedTuple):
    side: SideName
    is_setup: bool
    lifetime: Lifetime


@dataclass
class Ledger:
    """When each side's commands ran, and what they loaded."""

    plan: Plan
    scratch: Path
    commands: list[Command] = field(default_factory=list)
    loaded: dict[SideName, set[str]] = field(default_factory=lambda: defaultdict(set))
    written: set[str] = field(default_factory=set)  # of the loaded files
    findings: dict[str, Cause] = field(default_factory=dict)  # by case
    pythons: dict[Path, SideName] = field(default_factory=dict)
    since: float = field(default_factory=time.time)


@dataclass
class BuildCheck:
    """Logs the first launch of each case on one side, and keeps an eye on what that loaded."""

    ledger: Ledger
    side: Side
    displaced: dict[str, Path]
    _logs: dict[Hashable, LoadLog] = field(default_factory=dict)
    _read: set[Hashable] = field(default_factory=set)
    _loaded: dict[str, set[str]] = field(default_factory=dict)  # by case

    def log_for(self, case: Case, of_server: bool) -> LoadLog | None:
        """The log for a command that is about to start, if that is to be watched."""
        keys, key = case.settings, server_key(case) if of_server else case.name
        # Without a base, the log only serves later jobs, which is not worth touching a wall time.
        is_free = keys.results or keys.turns or keys.warmup
        if key in self._read or not (self.ledger.plan.paired or self.displaced or is_free):
            return None
        if key not in self._logs:
            folder = self.ledger.scratch / self.side.name / f"loads-{len(self._logs)}"
            self._logs[key] = LoadLog(folder, self.side.folder)
        return self._logs[key]

    def lifetime(self, is_setup: bool) -> Lifetime:
        """The times of a command that is about to start, which hold those of all its files."""
        self.ledger.commands.append(Command(self.side.name, is_setup, lifetime := Lifetime()))
        time.sleep(_CLOCK_TICK if self.ledger.plan.paired else 0)
        return lifetime

    def after_launch(self, case: Case, runner: Runner, programs: Iterable[str] = ()) -> None:
        ledger, name = self.ledger, self.side.name
        theirs = ledger.loaded["base" if name == "head" else "head"]
        if case.name in self._loaded:
            files = set(runner.look_at(self._loaded[case.name] & theirs & ledger.written).values())
        elif case.name in self._logs:
            files = self._first_loads(case, runner, programs)
        else:
            return
        for file in sorted(files):
            self._refuse_displaced(file.path, case)
            if finding := self._finding(file, file.path in theirs, case, runner):
                ledger.findings.setdefault(case.name, finding)
        ledger.loaded[name] |= self._loaded.setdefault(case.name, {file.path for file in files})

    def _first_loads(self, case: Case, runner: Runner, programs: Iterable[str]) -> set[Found]:
        keys = self._logs.keys() & {case.name, server_key(case)}
        self._read |= keys
        files = [paths for key in keys for paths in self._logs[key].candidates()]
        files += [[path] for path in programs]
        found = runner.look_at({path for paths in files for path in paths})
        code = ([found[p] for p in paths if p in found and found[p].is_code] for paths in files)
        return {own[0] for own in code if own}

    def _refuse_displaced(self, path: str, case: Case) -> None:
        for variable, folder in self.displaced.items():
            if path.startswith(f"{folder}/") and not is_in_harness(path, case, self._checkout):
                raise CaseFailed(
                    f"it ran {path}, which may be another commit's build. ghbench builds in a "
                    f"folder of its own, so write ${variable} for {folder}"
                )

    def _finding(self, file: Found, is_common: bool, case: Case, runner: Runner) -> Cause | None:
        """`is_common` says that the other side loads the file too."""
        ledger, name, path = self.ledger, self.side.name, file.path
        owner = next((own for folder, own in self._owners if path.startswith(folder)), None)
        is_fresh = file.changed >= ledger.since
        ledger.written.update([path] * is_fresh)
        if owner == name and not is_common:  # a hard link elsewhere may have moved its time
            return None
        writers = [each for each in ledger.commands * is_fresh if each.lifetime.holds(file.changed)]
        sides = {each.side for each in writers}
        if sides - {name} and (is_common or name not in sides):  # in turns, both run at once
            finding = Cause(kind="shared-build", names=(name, path, *sides - {name}))
        elif owner not in (None, name) and not is_in_an_environment(path, runner):
            finding = Cause(kind="foreign-file", names=(name, path, owner))
        elif owner != name and not writers and _is_noted(file):
            finding = Cause(kind="stale-build", names=(name, path))
        elif owner != name and any(not each.is_setup for each in writers):
            finding = None
        else:
            return None
        if is_in_harness(path, case, self._checkout):
            return None
        if writers and may_be_shared(file, runner, ledger.since):
            return None
        # A setup runs again in the next job, but a launch may find its work done.
        if file.modified >= int(ledger.since) and any(not each.is_setup for each in writers):
            _note(file)
        return finding

    @property
    def _checkout(self) -> Path:
        return (self.ledger.plan.checkout or self.ledger.plan.sides[0]).tree

    @cached_property
    def _owners(self) -> list[tuple[str, str | None]]:
        """The folders that belong to a side, and those inside them that do not. Deepest first."""
        sides, scratch = self.ledger.plan.sides, self.ledger.scratch
        owners: dict[Path | None, str | None] = {self._checkout: "your checkout", scratch: None}
        if sides[0].tree != sides[-1].tree and sides[0].folder == sides[-1].folder:
            owners[sides[0].folder] = None  # a repository of benchmarks
        for side in (*sides, self.side):
            owners |= dict.fromkeys((side.tree, side.home, scratch / side.name), side.name)
        owners.update(self.ledger.pythons.items())
        return sorted(((f"{at.resolve()}/", who) for at, who in owners.items() if at), reverse=True)


def _mark(file: Found) -> Path:
    return cache_folder() / _MARKS / digest(file.path)


def _note(file: Found) -> None:
    """A later job that finds this file ready would never see it being written."""
    with contextlib.suppress(OSError):
        hold(_MARKS).mkdir(parents=True, exist_ok=True)
        _mark(file).write_text(repr(file.changed))


def _is_noted(file: Found) -> bool:
    with contextlib.suppress(OSError):
        if _mark(file).read_text() == repr(file.changed):
            hold(_MARKS)
            return True
    return False

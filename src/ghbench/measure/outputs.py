"""What one launch leaves as outputs, and what a case's launches add up to."""

import contextlib
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from ghbench import console
from ghbench.helper import protocol
from ghbench.loading import read_text
from ghbench.measure.result_files import matching_files, state_of
from ghbench.model.outputs import DIFFERING_OUTPUTS, OutputFinding
from ghbench.model.run import SideName
from ghbench.schedule.case_log import CaseLog
from ghbench.schedule.launches import Seen
from ghbench.suite.cases import Case
from ghbench.suite.plan import Plan, Side

# NumPy is slow to import, so these are imported only once there is an output.
if TYPE_CHECKING:
    from ghbench.outputs.launch_outputs import Key, Output
    from ghbench.outputs.rules import Rules
    from ghbench.outputs.two_sides import TwoSides


@dataclass
class LaunchOutputs:
    by_key: "Mapping[Key, Output]" = field(default_factory=dict)
    seconds: float = 0  # that saving them added to the launch
    idle_globs: Sequence[str] = ()


class OutputPlaces:
    """Where one launch may leave outputs. It is made beforehand, to note what is already there."""

    def __init__(self, checks: Path, side: Side, globs: Sequence[str], values: Mapping[str, str]):
        self.checks, self._side, self._globs, self._values = checks, side, globs, values
        (checks / protocol.CALLS).touch()
        (checks / protocol.CALLS).chmod(0o666)  # a container may have another user
        self._before = {path: state_of(path) for glob in globs for path in self._matches(glob)}

    def _matches(self, glob: str) -> list[Path]:
        return matching_files(self._side.folder, glob, self._values)

    def written(self) -> dict[str, list[Path]]:
        return {
            glob: [path for path in self._matches(glob) if state_of(path) != self._before.get(path)]
            for glob in self._globs
        }

    def collect(self, folder: Path) -> LaunchOutputs:
        written = self.written()
        files = {self._name(path): path for paths in written.values() for path in paths}
        idle = [glob for glob, paths in written.items() if not paths]
        if not (files or (self.checks / protocol.CALLS).stat().st_size):
            return LaunchOutputs(idle_globs=idle)
        from ghbench.outputs.launch_outputs import collect

        return LaunchOutputs(*collect(self.checks, files, folder), idle)

    def _name(self, path: Path) -> str:
        """The same on both sides."""
        plain = Path(os.path.normpath(path))
        roots = (Path(self._values["out"]), self._side.folder, self._side.tree)
        root = next((root for root in roots if plain.is_relative_to(root)), None)
        return os.fsencode(plain.relative_to(root) if root else plain).decode(errors="replace")


class CaseOutputs:
    def __init__(self, case: Case, plan: Plan, log: CaseLog):
        self._case, self._log, self._is_raced = case, log, bool(plan.race)
        self._is_seeded = any(side.own(case).uses("seed") for side in plan.sides)
        self._folder = (plan.checkout or plan.sides[0]).folder
        self._idle = set(case.settings.outputs.files) if plan.compares_outputs else set()
        # Now, so that a mistake in the file costs no launch.
        self._rules = self.read_rules() if case.settings.outputs.tolerances else None
        self._sides: TwoSides | None = None
        self.unmatched: list[LaunchOutputs] = []  # a race takes these, and holds them to another's
        self.held_seed = 0
        self._untold: list[tuple[SideName, int, LaunchOutputs, bool]] = []  # until the first output

    def read_rules(self) -> "Rules":
        from ghbench.outputs.rules import Override, Rules, parse_overrides

        settings = self._case.settings.outputs
        rules = Rules([Override(atol=settings.atol, rtol=settings.rtol)])
        if name := settings.tolerances:
            rules.overrides += parse_overrides(name, read_text(self._folder / name))
        return rules

    def seed(self, toss: int) -> int:
        held = self._sides and self._is_seeded and self._sides.seed_in_dispute
        return self.held_seed or held or toss

    def take(
        self, side: SideName, toss: int, found: LaunchOutputs, is_narrowed: bool
    ) -> list[Seen]:
        self._idle.intersection_update(found.idle_globs)
        if not self._log.paired:
            self.unmatched += [found] * self._is_raced
            return []
        self._untold.append((side, toss, found, is_narrowed))
        if not (found.by_key or self._sides):
            return []
        from ghbench.outputs.two_sides import Given, TwoSides

        focus = self._log.paired.focus if self._log.paired else None
        self._sides = self._sides or TwoSides(self._case, self._rules or self.read_rules(), focus)
        untold, self._untold, seen = self._untold, [], list[Seen]()
        for side, toss, found, is_narrowed in untold:
            seed = self.seed(toss) if self._is_seeded else 0
            seen += self._sides.take(side, Given(found.by_key, toss, seed, is_narrowed))
        return seen

    def findings(self) -> list[OutputFinding]:
        if not self._log.delivered["head"] or "head" in self._log.failures:
            return []
        about = {"case": self._case.name, "gate": self._case.settings.outputs.gate is not False}
        note = "no launch of either side wrote such a file"
        idle = [
            OutputFinding(name=g, status="missing", note=note, **about) for g in sorted(self._idle)
        ]
        return [*idle, *(self._sides.findings(self._log.output_rulings) if self._sides else ())]

    def finish(self, folder: Path) -> None:
        if self._sides:
            try:
                self._sides.finish(self._log.output_rulings, folder / DIFFERING_OUTPUTS)
            except OSError as error:  # the verdict stands without the copies
                console.say(f"{self._case.name}: its differing outputs were not kept: {error}")


def remove_earlier_outputs(folder: Path) -> None:
    with contextlib.suppress(OSError):
        shutil.rmtree(folder / DIFFERING_OUTPUTS)

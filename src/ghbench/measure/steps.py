"""The folder in which one launch reports its steps, and the results that they make."""

import json
import random
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import accumulate, zip_longest
from pathlib import Path

from ghbench.helper import protocol
from ghbench.model.result import COMPLETED, FIRST_TIME, Result, deviation
from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.source import ReadOptions
from ghbench.schedule.turns import Player, Turn
from ghbench.suite.schema import Benchmark

_SETS_THE_PATH = re.compile(r"(?<![\w$-])PYTHONPATH=(?P<is_empty>(?=[\s;]))?")


def with_python_path(command: str, folder: Path) -> str:
    """The command with a folder on Python's path, also where it sets that path itself."""
    quoted = shlex.quote(str(folder))
    command = _SETS_THE_PATH.sub(
        lambda found: found[0] + quoted + ":" * (found[1] is None), command
    )
    return f'export PYTHONPATH={quoted}"${{PYTHONPATH:+:$PYTHONPATH}}"; {command}'


class Steps:
    def __init__(self, folder: Path, helper: Path, only: Sequence[str], is_paired: bool):
        self.folder, self._helper = folder, helper
        self._only, self._is_paired = only, is_paired
        self.player = Player()
        self.offers: dict[str | None, float] = {}
        self._firsts: dict[str, float] = {}
        self._errors: dict[str, Counter[str]] = defaultdict(Counter)
        self._ranks: dict[str, dict[object, list[float]]] = defaultdict(dict)  # each one's steps
        self._others: list[Steps] = []
        self._read = 0
        if is_paired:
            (folder / protocol.PAIRED).touch()
        for name in (protocol.STEPS, protocol.LOCK):
            (folder / name).touch()
            (folder / name).chmod(0o666)  # a container may have another user
        if only:
            (folder / protocol.ONLY).write_text(json.dumps(only))

    def on_node(self, rank: int) -> "Steps":
        """Each node reports to a file of its own, since appending is not safe over a network."""
        own = self
        if rank:
            (folder := self.folder / str(rank)).mkdir()
            folder.chmod(0o777)
            self._others.append(own := Steps(folder, self._helper, self._only, self._is_paired))
            own._firsts, own._errors, own._ranks = self._firsts, self._errors, self._ranks
            own.player = self.player
        (own.folder / protocol.RANKED).touch()
        return own

    def offered_to(self, command: str, settings: Benchmark, seed: str, checks: Path | None) -> str:
        """The command with the helper on its path, if it may use that. Others keep their own."""
        if not (settings.turns or settings.runs_python):
            return command
        steps = self.folder if settings.turns or not settings.results else None
        folders = {protocol.FOLDER: steps, protocol.OUTPUTS: checks}
        variables = [f"{name}={shlex.quote(str(own or ''))}" for name, own in folders.items()]
        if settings.turns:
            variables += [
                'PYTEST_PLUGINS=ghbench.helper.pytest_plugin"${PYTEST_PLUGINS:+,$PYTEST_PLUGINS}"',
                f'PYTHONHASHSEED="${{PYTHONHASHSEED:-{seed}}}"',
                # The environment's size moves the stack, and the sides' paths differ in length.
                f"GHBENCH_PADDING={'x' * random.randrange(4096)}",
            ]
        return f"export {' '.join(variables)}; {with_python_path(command, self._helper)}"

    def catch_up(self) -> None:
        """Reads what the launch has added."""
        with (self.folder / protocol.STEPS).open("rb") as file:
            file.seek(self._read)
            for line in (line for line in file if line.endswith(b"\n")):
                self._read += len(line)
                if "done" in (said := json.loads(line)):
                    self.player.add(said["done"])
                elif key := said.get("first"):  # of several processes, the slowest
                    self._firsts[key] = max(self._firsts.get(key, 0), said["seconds"])
                elif key := said.get("step"):
                    self._ranks[key].setdefault((self, said["rank"]), []).append(said["seconds"])
                    self.player.add({key: (1, None)})
                elif key := said.get("raised"):
                    self._errors[key][said["error"]] += 1
                else:
                    self.player.wants = said["next"]
                    self.offers |= {said["next"]: said["call"]} if said["call"] else {}

    def results(self) -> list[Result]:
        for each in (self, *self._others):
            each.catch_up()
        for key, ranks in self._ranks.items():  # a step takes as long as its slowest rank
            steps = zip_longest(*ranks.values(), fillvalue=0.0)
            self.player.turns[key] = [Turn(1, max(step)) for step in steps]
        return [result for key in self.player.done for result in self._results(key)]

    def _results(self, key: str) -> list[Result]:
        name, params, is_test = json.loads(key)
        first, errors = self._firsts[key], self._errors[key]
        warm = _after_warm_up(self.player.turns.get(key, [])) or [Turn(1, first)]
        times = [turn.seconds / turn.steps for turn in warm]
        mean = sum(turn.seconds for turn in warm) / sum(turn.steps for turn in warm)
        findings = Findings(ReadOptions())
        findings.add(name, params, "time", mean, "s", spread=deviation(times), samples=times)
        findings.add(name, params, FIRST_TIME, first, "s", better="lower", gate=False)
        time, first_time = findings.run().results
        if not is_test:
            time.statistic = "mean"
            time.work = {COMPLETED: [100 - 100 * errors.total() / self.player.done[key]]}
            time.warnings += [f"steps raised {error}, and count all the same" for error in errors]
        return [time, first_time]


def _after_warm_up(turns: list[Turn]) -> list[Turn]:
    """The turns, without those that lie wholly in the first tenth of the steps."""
    ends = list(accumulate(turn.steps for turn in turns))
    return [turn for turn, end in zip(turns, ends, strict=True) if end > ends[-1] // 10]


def with_steps(readings: list[Run], steps: Steps) -> list[Run]:
    """The readings, and the steps that no results file has."""
    known = {result.key for run in readings for result in run.results}
    own = [result for result in steps.results() if result.key not in known]
    return [*readings, Run(results=own)] if own else readings

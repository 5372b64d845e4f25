"""The folder in which one launch reports its steps, and the results that they make."""

import json
import math
import random
import re
import shlex
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from ghbench.helper import protocol
from ghbench.model.result import Result, deviation
from ghbench.model.run import Run
from ghbench.readers.findings import Findings
from ghbench.readers.source import ReadOptions
from ghbench.schedule.turns import Player, Turn
from ghbench.stats.turns import after_warm_up, lead
from ghbench.suite.schema import Benchmark

_SETS_THE_PATH = re.compile(r"(?<![\w$-])PYTHONPATH=(?=[^\s;])")


def with_python_path(command: str, folder: Path) -> str:
    """The command with a folder on Python's path, also where it sets that path itself."""
    quoted = shlex.quote(str(folder))
    command = _SETS_THE_PATH.sub(lambda found: f"{found[0]}{quoted}:", command)
    return f'export PYTHONPATH={quoted}"${{PYTHONPATH:+:$PYTHONPATH}}"; {command}'


class Steps:
    def __init__(self, folder: Path, helper: Path, only: Sequence[str]):
        self.folder, self._helper = folder, helper
        self.player = Player()
        self.offers: dict[str | None, float] = {}
        self._read = 0
        for name in (protocol.STEPS, protocol.LOCK):
            (folder / name).touch()
            (folder / name).chmod(0o666)  # a container may have another user
        if only:
            (folder / protocol.ONLY).write_text(json.dumps(only))

    def offered_to(self, command: str, settings: Benchmark, seed: str) -> str:
        """The command with the helper on its path, if it may time steps. Others keep their own."""
        if not settings.turns and (settings.results or not settings.runs_python):
            return command
        variables = [f"{protocol.FOLDER}={shlex.quote(str(self.folder))}"]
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
                else:
                    self.player.wants = said["next"]
                    self.offers |= {said["next"]: said["call"]} if said["call"] else {}

    def results(self) -> dict[str, Result]:
        """A result for each key."""
        self.catch_up()
        return {key: _result(key, turns) for key, turns in self.player.turns.items()}


def _result(key: str, turns: Sequence[Turn]) -> Result:
    name, params, is_test = json.loads(key)
    warm = turns[after_warm_up(len(turns))]
    times = [turn.seconds / turn.steps for turn in warm]
    # pytest-benchmark's reader takes the mean, and a history may have begun with that.
    mean = sum(turn.seconds for turn in warm) / sum(turn.steps for turn in warm)
    value, findings = mean if is_test else statistics.median(times), Findings(ReadOptions())
    findings.add(name, params, "time", value, "s", spread=deviation(times), samples=times)
    return findings.run().results[0]


def with_steps(readings: list[Run], steps: Steps) -> list[Run]:
    """The readings, and the steps that no results file has."""
    known = {result.key for run in readings for result in run.results}
    own = [result for result in steps.results().values() if result.key not in known]
    return [*readings, Run(results=own)] if own else readings


def cancel_drift(steps: Sequence[Steps], readings: Sequence[list[Run]]) -> None:
    """Sets a pair's two values as far apart as its turns were, around the level that they had."""
    first, second = ({r.key: r for run in runs for r in run.results} for runs in readings)
    for key, series in steps[0].results().items():
        turns = list(_side_by_side(*(each.player.turns.get(key, []) for each in steps)))
        one, other = first.get(series.key), second.get(series.key)
        if turns and one and other and min([*one.values, *other.values], default=0) > 0:
            level = statistics.geometric_mean([*one.values, *other.values])
            half = math.exp(lead(turns) / 2)
            one.values, other.values = [level / half], [level * half]


def _side_by_side(first: Sequence[Turn], second: Sequence[Turn]) -> Iterator[tuple[float, float]]:
    """The seconds of the turns that did the same steps, if most of one side's did."""
    theirs = {turn[:2]: turn.seconds for turn in second}
    both = [(turn.seconds, theirs[turn[:2]]) for turn in first if turn[:2] in theirs]
    if 2 * len(both) > min(len(first), len(second)):
        yield from (pair for pair in both[after_warm_up(len(both))] if min(pair) > 0)

"""Which cases a change can affect, by their `paths`."""

import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from ghbench.git.changes import Difference
from ghbench.suite.cases import Case
from ghbench.suite.paths import matching
from ghbench.suite.plan import Plan

# What an install line reads without naming it.
_PACKAGING = re.compile(
    r"(.*/)?(pyproject\.toml|setup\.(py|cfg)|uv\.lock|[^/]*(requirements|constraints).*\.(txt|in))"
)


def unaffected_cases(
    cases: list[Case], plan: Plan, suite: Path, diff: Difference, warn: Callable[[str], None]
) -> list[str]:
    """The names of the cases that need no measuring. Where in doubt, a case is measured."""
    named = [suite.resolve()]
    if plan.python:
        start = plan.python_folder or plan.sides[0].folder
        words = (word for line in plan.python.install for word in shlex.split(line))
        named += [start / word.rpartition("=")[2].replace("{{ tree }}", "") for word in words]
        if any(map(_PACKAGING.fullmatch, diff.changed)):
            return []
    if diff.changed & {os.path.relpath(path, diff.root) for path in named}:
        return []

    def is_touched(globs: list[str]) -> bool:
        for glob in (glob for glob in globs if not glob.startswith("!")):
            fixed = re.split(r"[*?+[]", glob)[0]
            if any(fixed.startswith(f"{folder}/") for folder in diff.submodules):
                return True
            is_in_a_submodule = any(fixed.startswith(f"{path}/") for path in diff.files)
            if not (is_in_a_submodule or matching([glob], diff.files)):
                warn(f"`paths`: no file matches '{glob}', so its benchmark is always measured")
                return True
        return bool(matching(globs, diff.changed))

    lists = {tuple(case.settings.paths) for case in cases if case.settings.paths}
    spared = {globs for globs in lists if not is_touched(list(globs))}
    needed = {case.partner for case in cases if tuple(case.settings.paths) not in spared}
    return [c.name for c in cases if tuple(c.settings.paths) in spared and c.name not in needed]

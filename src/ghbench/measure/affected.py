"""Which cases a change can affect, by their `paths`."""

import functools
import os
import re
import shlex
from collections.abc import Callable
from pathlib import Path

from ghbench.git.changes import Difference
from ghbench.measure.named_files import commands_of, named_paths
from ghbench.suite.cases import Case
from ghbench.suite.paths import matching
from ghbench.suite.plan import Side

# What an install line reads without naming it.
_PACKAGING = re.compile(
    r"(.*/)?(pyproject\.toml|setup\.(py|cfg)|uv\.lock|[^/]*(requirements|constraints).*\.(txt|in))"
)


def unaffected_cases(
    cases: list[Case], head: Side, suite: Path, diff: Difference, warn: Callable[[str], None]
) -> list[str]:
    """The names of the cases that need no measuring. Where in doubt, a case is measured."""
    changed, files = diff.by_every_name(diff.changed), diff.by_every_name(diff.files)
    named = [suite.resolve()]
    if head.python:
        start = head.python_folder or head.folder
        words = (word for line in head.python.install for word in shlex.split(line))
        named += [start / word.rpartition("=")[2].replace("{{ tree }}", "") for word in words]
        if any(map(_PACKAGING.fullmatch, changed)):
            return []
    if changed & {os.path.relpath(path, diff.root) for path in named}:
        return []
    submodules = diff.by_every_name(diff.submodules)
    changed_files = {diff.root / name for name in changed}
    changed_folders = {folder for file in changed_files for folder in file.parents}
    changed_folders -= {head.folder, *head.folder.parents}

    @functools.cache
    def is_touched(*globs: str) -> bool:
        for glob in (glob for glob in globs if not glob.startswith("!")):
            fixed = re.split(r"[*?+[]", glob)[0]
            if any(fixed.startswith(f"{folder}/") for folder in submodules):
                return True
            is_in_a_submodule = any(fixed.startswith(f"{path}/") for path in files)
            if not (matching([glob], files) or is_in_a_submodule):
                warn(f"`paths`: no file matches '{glob}', so its benchmark is always measured")
                return True
        return bool(matching(list(globs), changed))

    def is_affected(case: Case) -> bool:
        keys = case.settings
        return (
            not keys.paths
            or is_touched(*keys.paths)
            or bool(matching(keys.harness, changed))
            or not changed_files.isdisjoint(named_paths(commands_of(case), head))
            or not changed_folders.isdisjoint(named_paths(commands_of(case)[:1], head))
        )

    affected = list(filter(is_affected, cases))
    needed = {name for case in affected for name in (case.name, case.partner)}
    return [case.name for case in cases if case.name not in needed]

"""Which cases a change adds, so that the base cannot be expected to run them."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_known
from ghbench.suite.plan import Side


def added_cases(
    cases: list[Case],
    of_base: list[Case],
    head: Side,
    base: Side,
    is_source: Callable[[Path], bool],
) -> list[str]:
    """The names of the cases that the base lacks, runs otherwise, or has no script for."""
    known = {case.name: case.definition for case in of_base}

    def names_a_new_file(case: Case) -> bool:
        # What an earlier step built in head's tree alone is no addition, but a missing `setup`.
        return any(
            os.path.lexists(ours) and not os.path.lexists(theirs) and is_source(ours)
            for ours, theirs in zip(_paths(case, head), _paths(case, base), strict=True)
        )

    return [c.name for c in cases if known.get(c.name) != c.definition or names_a_new_file(c)]


def _paths(case: Case, side: Side) -> Iterator[Path]:
    """Every word of the case's commands, as the path that it may be."""
    keys = case.settings
    for command in (keys.run, keys.setup or "", keys.server.run if keys.server else ""):
        text = fill_known(command, case.values).replace("{{ tree }}", "\0")
        for word in re.findall(r"[\w./\0-]+", text):
            yield side.folder / word.replace("\0", str(side.tree))

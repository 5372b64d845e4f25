"""The files that a case's commands name."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ghbench.suite.cases import Case
from ghbench.suite.placeholders import fill_known
from ghbench.suite.plan import Side

_WORD = re.compile(r"(?P<before>\bcd\s+|-C\s*|-m\s+)?(?P<word>[\w./\0+-]+)")


def commands_of(case: Case, with_setup: bool = True) -> list[str]:
    keys = case.settings
    commands = (keys.run, keys.server and keys.server.run, with_setup and keys.setup)
    return [fill_known(command, case.values) for command in commands if command]


def named_paths(commands: Iterable[str], side: Side) -> Iterator[Path]:
    """Every word of the commands, as the paths that it may be. A folder to work in is none."""
    for command in commands:
        folder = side.folder
        for found in _WORD.finditer(command.replace("{{ tree }}", "\0")):
            word, before = found["word"].replace("\0", str(side.tree)), found["before"] or ""
            if before.startswith("cd"):
                folder /= word
            elif not before.startswith("-C"):
                module = word.replace(".", "/")
                names = (word, f"{module}.py", f"{module}/__main__.py") if before else (word,)
                yield from (Path(os.path.normpath(folder / name)) for name in names)

"""A benchmark's `paths`, which follow the rules of a workflow's."""

import re
from collections.abc import Iterable

_SPECIAL = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


def path_pattern(glob: str) -> re.Pattern[str]:
    """The pattern of a glob, without its `!`. A folder's name stands for all that it holds."""
    parts = re.findall(
        r"\*\*/?|\[[^]]+\]|\\.|.", glob.removeprefix("!").removeprefix("./").rstrip("/")
    )
    pieces = (_SPECIAL.get(p) or (p if len(p) > 2 else re.escape(p[-1])) for p in parts)
    return re.compile(f"{''.join(pieces)}(?:/.*)?", re.DOTALL)


def matching(globs: list[str], files: Iterable[str]) -> set[str]:
    """The files that the globs choose. A later glob that starts with `!` takes some back."""
    files = set(files)
    chosen = set(files) if globs[0].startswith("!") else set()
    for glob in globs:
        own = set(filter(path_pattern(glob).fullmatch, files))
        chosen = chosen - own if glob.startswith("!") else chosen | own
    return chosen

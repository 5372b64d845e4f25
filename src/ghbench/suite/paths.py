"""The globs of `paths` and `harness`, which follow the rules of a workflow's filter."""

import re
from collections.abc import Iterable

_WILDCARDS = {"**/": "(?:.*/)?", "**": "(?:.*)", "*": "(?:[^/]*)", "?": "?", "+": "+"}


def path_pattern(glob: str) -> re.Pattern[str]:
    """The pattern of a glob, without its `!`. A folder's plain name stands for all it holds."""
    text = glob.removeprefix("!").removeprefix("./")
    parts = re.findall(r"\*\*/?|\[[^]]+\]|\+\++|\\.|.", text.rstrip("/"))
    is_folder = text.endswith("/") or "*" not in text.rpartition("/")[2]
    return re.compile("".join(map(_piece, parts)) + "(?:/.*)?" * is_folder, re.DOTALL)


def _piece(part: str) -> str:
    if part.startswith("[") and part[1:]:
        return re.sub(r"^\[[!^]", "(?!/)[^", part)
    return _WILDCARDS.get(part) or re.escape(part.removeprefix("\\") or part)  # `c++` is a name


def matching(globs: list[str], files: Iterable[str]) -> set[str]:
    """The files that the globs choose. A later glob that starts with `!` takes some back."""
    files = set(files)
    chosen = set(files) if globs and globs[0].startswith("!") else set()
    for glob in globs:
        own = set(filter(path_pattern(glob).fullmatch, files))
        chosen = chosen - own if glob.startswith("!") else chosen | own
    return chosen

"""The folders of benchmarks that are apart from the code which they measure."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from ghbench.scaffold.draft import Draft

_OF_BENCHMARKS = re.compile(r"(?i)bench|(^|[_-])perf")
_IS_SUPPORT = re.compile(r"(?i)test|bench|perf|util|helper|common|fixture|^__")
_CODE = re.compile(r".*\.(py|pyx|c|cc|cpp|cu|cuh|h|hpp|hip|rs|go|jl|js|ts|java)")


def harness_in(root: Path, draft: Draft) -> list[str]:
    """Where in doubt there is none, since head's copy of measured code would hide a slowdown."""
    words = {word for keys in draft.benchmarks.values() for word in _words(keys["run"])}
    named = [Path(word) for word in sorted(words) if _is_inside(root, word)]
    folders = dict.fromkeys(
        folder
        for path in named
        for folder in [up for up in (path, *path.parents) if _OF_BENCHMARKS.search(up.name)][-1:]
        if (root / folder).is_dir()
    )
    code = list(_code_files(root)) if folders else []

    def is_apart(folder: Path) -> bool:
        inside = [file for file in code if folder in file.parents]
        has_more = any(
            not (_IS_SUPPORT.search(str(file)) or file.name == "setup.py") for file in code
        )
        return has_more and all(_IS_SUPPORT.search(f.name) or f in named for f in inside)

    return [re.sub(r"[*?+[!\\]", r"\\\g<0>", str(f)) + "/**" for f in folders if is_apart(f)]


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return []


def _is_inside(root: Path, word: str) -> bool:
    is_relative = not Path(word).is_absolute() and ".." not in Path(word).parts
    return is_relative and os.path.lexists(root / word)


def _code_files(root: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name[0] != "." and name != "node_modules"]
        yield from (Path(folder, n).relative_to(root) for n in names if _CODE.fullmatch(n))

"""The code that both sides may load, though one of them wrote it."""

import os
import re
from pathlib import Path

from ghbench.measure.runners.process import Found, Runner
from ghbench.suite.cases import Case
from ghbench.suite.paths import matching

# Downloads, and caches that go by content and do not show it in their names.
_KNOWN = re.compile(r"/\.(triton|rustup|julia)/|/\.cache/(huggingface|torch/hub|uv)/|/uv/python/")
_KNOWN_VARIABLES = ["HF_HOME", "HF_MODULES_CACHE", "TORCH_HOME", "UV_CACHE_DIR", "RUSTUP_HOME"]
_HASH = re.compile(r"(?!20\d\d[01]\d)[0-9a-f]{8,}|(?=.*\d).{20,}")  # and no date
_CARGOS_HASH = re.compile(r"/(deps|examples)/[\w-]+-[0-9a-f]{16}(\.so)?$")  # it is of the name


def is_in_harness(path: str, case: Case, head: Path) -> bool:
    globs = [os.path.expanduser(glob) for glob in case.settings.harness]  # noqa: PTH111
    return bool(matching(globs, {path, path.removeprefix(f"{head}/")}))


def may_be_shared(file: Found, runner: Runner, since: float) -> bool:
    """Whether a file that has just changed is no commit's build."""
    return _is_keyed_by_content(file.path, runner, since) or _was_only_linked(file, runner, since)


def _was_only_linked(file: Found, runner: Runner, since: float) -> bool:
    """uv and conda link one file into many environments, also for other jobs of the machine."""
    if file.links == 1 or file.modified >= int(since):
        return False
    return all(
        each.changed < since for each in runner.look_at([str(Path(file.path).parent)]).values()
    )


def _is_keyed_by_content(path: str, runner: Runner, since: float) -> bool:
    """Whether it is a download, or has a hash in a name that a program has just made up."""
    if _KNOWN.search(path) or any(
        path.startswith(f"{os.environ[name]}/") for name in _KNOWN_VARIABLES if os.getenv(name)
    ):
        return True
    given = "\n".join(os.environ.values())
    holders = {
        str(each.parent)
        for each in (Path(path), *Path(path).parents)
        for word in re.findall(r"[^\W_]+", each.name)
        if _HASH.fullmatch(word) and word not in given and not _CARGOS_HASH.search(str(each))
    }
    return any(holder.changed >= since for holder in runner.look_at(holders).values())


def is_in_an_environment(path: str, runner: Runner) -> bool:
    """Whether a package manager put it there. Environments often lie in the checkout."""
    marks = {str(up / mark) for up in Path(path).parents for mark in ("pyvenv.cfg", "conda-meta")}
    return "/node_modules/" in path or bool(runner.look_at(marks))

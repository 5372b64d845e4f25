"""Puts head's copy of the harness into another commit's tree, and the tree's own back."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.git.changes import Difference
from ghbench.suite.cases import Case
from ghbench.suite.paths import matching
from ghbench.suite.plan import Harness

_COMPILED = (b"\x7fELF", b"!<ar")
_LONGEST_TEXT = 2**20


def edited_harness(cases: Sequence[Case], diff: Difference) -> list[str]:
    """The harness's files that differ. What head has built must not reach the base."""
    roots, lists = (diff.base_root, diff.root), {tuple(case.settings.harness) for case in cases}
    changed = {name for path in diff.changed for root in roots for name in _files_at(root, path)}
    return sorted(
        name
        for name in {name for globs in lists for name in matching(list(globs), changed)}
        if not _are_alike(*(root / name for root in roots))
        if not any(_is_built(root / name) for root in roots)
    )


def keep_copies(files: list[str], diff: Difference, root: Path, folder: Path) -> Harness:
    """Copies both versions of the files aside, for the tree at `root`."""
    for version, source in {"own": diff.base_root, "head": diff.root}.items():
        for name in files:
            _copy(source, folder / version, name)
    return Harness(root=root, copies=folder, files=files)


def lay(harness: Harness | None, cases: Sequence[Case]) -> None:
    """Gives the tree head's copy of what all these cases share, and its own copy of the rest."""
    if not harness:
        return
    shared = set(harness.files)
    for globs in {tuple(case.settings.harness) for case in cases}:
        shared = matching(list(globs), shared)
    sources = {n: harness.copies / ("head" if n in shared else "own") for n in harness.files}
    due = [n for n, source in sources.items() if not _are_alike(source / n, harness.root / n)]
    try:
        for name in due:  # first, since a folder may take a file's name
            if _is_there(harness.root, name):
                (harness.root / name).unlink()
        for name in due:
            _copy(sources[name], harness.root, name)
    except OSError as error:
        raise MachineError(f"head's harness cannot be put into its tree: {error}") from None


def new_words(harness: Harness) -> set[str]:
    """The words that only head's harness has. A series that is named by one is new."""

    def words(root: Path) -> set[str]:
        present = [name for name in harness.files if _is_there(root, name)]
        texts = [_start(root / name, _LONGEST_TEXT).decode(errors="replace") for name in present]
        return set(re.findall(r"\w+", " ".join([*present, *texts])))

    return words(harness.copies / "head") - words(harness.copies / "own")


def _files_at(root: Path, path: str) -> Iterator[str]:
    """The path or, for a submodule, the files in it."""
    is_folder = (root / path).is_dir() and not (root / path).is_symlink()
    inner: Iterable[Path] = (root / path).rglob("*") if is_folder else [root / path]
    names = (str(each.relative_to(root)) for each in inner)
    return (name for name in names if _is_there(root, name) and ".git" not in name.split("/"))


def _is_there(root: Path, name: str) -> bool:
    """Whether it is a file or a link, to which no link leads that might leave the tree."""
    path = root / name
    is_direct = path.parent.resolve() == (root.resolve() / name).parent
    return is_direct and (path.is_symlink() or path.is_file())


def _copy(source: Path, target: Path, name: str) -> None:
    if _is_there(source, name):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        if (target / name).is_dir():
            shutil.rmtree(target / name)
        # With a new time, so that a build tool sees the change.
        shutil.copy(source / name, target / name, follow_symlinks=False)


def _are_alike(one: Path, other: Path) -> bool:
    if one.is_symlink() or other.is_symlink():
        return one.is_symlink() and other.is_symlink() and one.readlink() == other.readlink()
    if not (one.is_file() and other.is_file()):
        return one.is_file() == other.is_file()
    filecmp.clear_cache()  # it goes by sizes and times
    return os.access(one, os.X_OK) == os.access(other, os.X_OK) and filecmp.cmp(one, other, False)


def _is_built(path: Path) -> bool:
    return path.suffix == ".pyc" or _start(path, 4) in _COMPILED


def _start(path: Path, size: int) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(size)

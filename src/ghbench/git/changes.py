"""Which files differ between two trees, which may be of two repositories, or of none."""

import os
from pathlib import Path
from typing import NamedTuple

from ghbench.git.checkout import find_checkout
from ghbench.git.command import git
from ghbench.git.commits import SUBMODULE, TreeEntry, parse_tree


class Difference(NamedTuple):
    root: Path  # of head, which the paths start from
    changed: set[str]
    submodules: set[str]  # any file in them may have changed
    files: set[str]  # of both trees


def difference(base: Path, head: Path) -> Difference | None:
    """What differs, with local changes and new files. None where git cannot tell."""
    old, new = find_checkout(base), find_checkout(head)
    if not (old and new and old.root != new.root):
        return _of_folders(base, head)
    listings = [git(each.root, "ls-tree", "-r", "-z", "HEAD") for each in (old, new)]
    status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    local = [git(each.root, *status) for each in (old, new)]
    if not all(reply.ok for reply in (*listings, *local)):
        return None
    before, after = (parse_tree(reply.output) for reply in listings)
    entries: dict[str, TreeEntry] = before | after
    changed = {path for path in entries if before.get(path) != after.get(path)}
    changed |= {line[3:] for reply in local for line in _items(reply.output)}
    submodules = {path for path in changed if path in entries and entries[path].mode == SUBMODULE}
    return Difference(new.root, changed, submodules, {*entries, *changed})


def _of_folders(base: Path, head: Path) -> Difference | None:
    reply = git(
        head, "diff", "--no-index", "--no-renames", "--name-status", "-z", f"{base}", f"{head}"
    )
    if not (reply.ok or reply.output):
        return None
    paths = map(Path, _items(reply.output)[1::2])
    deeper_first = sorted([base, head], key=lambda root: -len(root.parts))
    changed = {
        next(str(p.relative_to(r)) for r in deeper_first if p.is_relative_to(r)) for p in paths
    }
    files = {str(path.relative_to(head)) for path in head.rglob("*")}
    return Difference(head, changed, set(), files | changed)


def _items(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]

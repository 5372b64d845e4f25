"""Which files differ between two trees, which may be of two repositories, or of none."""

import os
from pathlib import Path
from typing import NamedTuple

from ghbench.git.checkout import find_checkout
from ghbench.git.command import git
from ghbench.git.commits import LINK, SUBMODULE, TreeEntry, parse_tree

_LINKS_IN_A_ROW = 4


class Difference(NamedTuple):
    base_root: Path
    root: Path  # of head, which the paths start from
    changed: set[str]
    submodules: set[str]  # any file in them may have changed
    files: set[str]  # of both trees
    links: set[str]

    def by_every_name(self, files: set[str]) -> set[str]:
        """The files, also under the names by which head's symbolic links reach them."""
        targets = {
            n: os.path.relpath(os.path.realpath(self.root / n), self.root) for n in self.links
        }
        names, newest = set(files), files
        for _ in range(_LINKS_IN_A_ROW):
            newest = {
                link + name.removeprefix(target)
                for link, target in targets.items()
                for name in newest
                if name == target or name.startswith(f"{target}/")
            } - names
            names |= newest
        return names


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
    links = {path for path, entry in after.items() if entry.mode == LINK}
    return Difference(old.root, new.root, changed, submodules, {*entries, *changed}, links)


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
    links = {name for name in files if (head / name).is_symlink()}
    return Difference(base, head, changed, set(), files | changed, links)


def _items(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]

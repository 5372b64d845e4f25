"""Makes one folder like another, and leaves the files that are alike with the times they have."""

import filecmp
import os
import shutil
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

Copy = Callable[[str, str], object]


def mirror(source: Path, target: Path, copy: Copy, ignored: Collection[str] = ()) -> list[str]:
    """Returns the files of `target` that it has removed or replaced."""
    target.mkdir(parents=True, exist_ok=True)
    filecmp.clear_cache()
    return list(_mirror(str(source), str(target), copy, ignored))


def _mirror(source: str, target: str, copy: Copy, ignored: Collection[str]) -> Iterator[str]:
    wanted, present = (
        {each.name: each for each in os.scandir(folder) if each.name not in ignored}
        for folder in (source, target)
    )
    for name, entry in list(present.items()):
        if not (name in wanted and _are_alike(wanted[name], entry)):
            remove(Path(present.pop(name).path))
            yield entry.path
    for name, entry in wanted.items():
        place = f"{target}/{name}"
        if entry.is_dir(follow_symlinks=False):
            if name not in present:
                Path(place).mkdir()
            yield from _mirror(entry.path, place, copy, ignored)
        elif name not in present and entry.is_symlink():
            Path(place).symlink_to(Path(entry.path).readlink())
        elif name not in present:
            copy(entry.path, place)


def _are_alike(one: os.DirEntry[str], other: os.DirEntry[str]) -> bool:
    if one.is_symlink() or other.is_symlink():
        links = [Path(each.path).readlink() for each in (one, other) if each.is_symlink()]
        return links[:1] == links[1:]
    if one.is_dir() or other.is_dir():
        return one.is_dir() == other.is_dir()
    return one.stat().st_mode == other.stat().st_mode and filecmp.cmp(one.path, other.path)


def files_in(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """All but the folders, at any depth. It follows no link."""
    for entry in list(os.scandir(folder)):
        yield from files_in(entry.path) if entry.is_dir(follow_symlinks=False) else [entry]


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

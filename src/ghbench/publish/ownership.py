"""Shares a folder with others. A manifest lists our files, and no other file is ever touched."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from ghbench.errors import BadInput, abridge
from ghbench.files import DRAFTS, write_atomically
from ghbench.model.base import Model
from ghbench.model.check import Moment
from ghbench.model.run import Run

# MkDocs leaves a file with a leading dot out of the site.
MANIFEST = ".ghbench-files.json"


class Manifest(Model):
    run_id: str | None = None
    run_date: Moment | None = None
    # Grows as the shards of one run arrive or are measured again.
    attempts: int = 0
    files: list[str]

    def is_newer_than(self, site_files: "SiteFiles") -> bool:
        other = site_files.manifest()
        if not (self.run_date and other.run_date) or self.run_id in site_files.excluded:
            return False
        return (self.run_date, self.attempts) > (other.run_date, other.attempts)


@dataclass(frozen=True)
class SiteFiles:
    """The files that show one run, by their path from their folder."""

    files: Mapping[str, bytes]
    run: Run
    # Whether it is the site of the user's project, which they may also build without us.
    of_project: bool = False
    # The ids of runs whose page it replaces, even if they are newer.
    excluded: Collection[str] = ()
    verdict: str = ""  # as the page words it

    def manifest(self, files: Iterable[str] = ()) -> Manifest:
        run, attempts = self.run, sum(shard.attempt for shard in self.run.shards)
        return Manifest(
            run_id=run.run_id, run_date=run.run_date, attempts=attempts, files=sorted(files)
        )


@dataclass(frozen=True)
class Folder:
    """A folder as it is now, on disk or on a branch."""

    name: str
    paths: Collection[str]
    read: Callable[[Collection[str]], Mapping[str, bytes]]
    how_to_move: str = "Choose another folder"

    def manifest(self) -> Manifest:
        if MANIFEST not in self.paths:
            return Manifest(files=[])
        try:
            return Manifest.model_validate_json(self.read([MANIFEST])[MANIFEST])
        except ValidationError:
            raise BadInput(
                f"{MANIFEST} in {self.name} is damaged. Restore it, or delete it together with "
                "the files that ghbench wrote there"
            ) from None

    def changes_for(self, site_files: SiteFiles) -> dict[str, bytes | None]:
        """The files to write (None deletes), ordered so that an interruption disowns nothing."""
        ours = {path for path in self.manifest().files if path in self.paths}
        if MANIFEST not in self.paths and self._holds_a_build_of(site_files):
            ours = {path for path in site_files.files if path in self.paths}
        theirs = set(self.paths) - ours
        shared = self.read(theirs & site_files.files.keys())
        clashes = {path for path, content in shared.items() if content != site_files.files[path]}
        clashes |= (theirs & _folders(site_files.files)) | (
            _folders(theirs) & site_files.files.keys()
        )
        if clashes:
            raise BadInput(
                f"{self.name} holds {abridge(sorted(clashes), 3)}, which ghbench did not write "
                f"and will not overwrite. {self.how_to_move}, or move what is in the way"
            )
        files = {path: content for path, content in site_files.files.items() if path not in shared}
        manifest = f"{site_files.manifest(files).model_dump_json(indent=2)}\n".encode()
        return {**dict.fromkeys(sorted(ours - files.keys())), MANIFEST: manifest, **files}

    def _holds_a_build_of(self, site_files: SiteFiles) -> bool:
        # MkDocs always writes a sitemap, and its themes put the site's name on the 404 page.
        if not (site_files.of_project and {"sitemap.xml", "404.html"} <= set(self.paths)):
            return False
        there, here = self.read(["404.html"])["404.html"], site_files.files.get("404.html", b"")
        return _title(there) == _title(here) != []


def write_into(folder: Path, site_files: SiteFiles) -> None:
    if folder.exists() and not folder.is_dir():
        raise BadInput(f"{folder} is a file. Name a folder")

    def read(names: Collection[str]) -> dict[str, bytes]:
        return {name: (folder / name).read_bytes() for name in names}

    for draft in list(folder.rglob(DRAFTS)):  # of a job that was killed
        draft.unlink(missing_ok=True)
    paths = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    for name, content in Folder(str(folder), paths, read).changes_for(site_files).items():
        if content is None:
            (folder / name).unlink()
        elif name not in paths or (folder / name).read_bytes() != content:
            write_atomically(folder / name, content)


def _folders(paths: Iterable[str]) -> set[str]:
    return {str(parent) for path in paths for parent in PurePosixPath(path).parents}


def _title(page: bytes) -> list[bytes]:
    return [title.strip() for title in re.findall(rb"<title>([^<]*)", page)[:1]]

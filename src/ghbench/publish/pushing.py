"""Commits the docs, and deploys the site. Neither touches the user's checkout."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

from ghbench.git.branch import RemoteBranch
from ghbench.git.commits import Changes
from ghbench.git.remote import Remote
from ghbench.publish.ownership import Folder, SiteFiles

NO_JEKYLL = ".nojekyll"


@dataclass(frozen=True)
class Target:
    remote: Remote
    branch: str
    folder: PurePosixPath

    def __str__(self) -> str:
        return f"{self.folder} on {self.branch}" if self.folder.parts else self.branch


@dataclass
class Pushed:
    commit: str | None = None
    # A newer run was there first, and stays.
    overtaken: bool = False


def commit_docs(docs: SiteFiles, target: Target) -> Pushed:
    return _push(docs, target, f"Update {_subject(docs)} [skip ci]", is_site=False)


def deploy_site(site: SiteFiles, target: Target) -> Pushed:
    return _push(site, target, f"Deploy {_subject(site)}", is_site=True)


def _subject(site_files: SiteFiles) -> str:
    sha = site_files.run.short_sha
    return f"the benchmarks of {sha}" if sha else "the benchmarks"


def _push(site_files: SiteFiles, target: Target, message: str, *, is_site: bool) -> Pushed:
    pushed = Pushed()
    prefix = f"{target.folder}/" if target.folder.parts else ""
    how_to_move = f"Give another {'--deploy-dir' if is_site else '--docs-dir'}"

    def read(names: Collection[str]) -> dict[str, bytes]:
        found = branch.read(prefix + name for name in names)
        return {path.removeprefix(prefix): content for path, content in found.items()}

    def change() -> Changes:
        inside = {path.removeprefix(prefix) for path in branch.paths() if path.startswith(prefix)}
        folder = Folder(str(target), inside, read, how_to_move)
        pushed.overtaken = folder.manifest().is_newer_than(site_files)
        if pushed.overtaken:
            return {}
        changes = {
            prefix + path: content for path, content in folder.changes_for(site_files).items()
        }
        # The switch is for the whole branch, so a sub-folder leaves another's Jekyll site on.
        jekyll_in_use = prefix and any(
            path in branch.paths() for path in ("_config.yml", "index.md")
        )
        if is_site and NO_JEKYLL not in branch.paths() and not jekyll_in_use:
            changes[NO_JEKYLL] = b""
        return changes

    with RemoteBranch(target.remote, target.branch) as branch:
        pushed.commit = branch.update(change, message, create=is_site)
    return pushed

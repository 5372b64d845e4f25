"""What the user's checkout says about itself. Nothing here changes it."""

import os
import re
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import cached_property
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.git.command import git
from ghbench.git.remote import absolute_url


@dataclass
class Checkout:
    root: Path
    head: str
    subject: str
    parents: list[str]

    @cached_property
    def branch(self) -> str | None:
        """The name of the current branch, or None where HEAD is detached."""
        return self._ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/") or None

    @cached_property
    def dirty(self) -> bool:
        """Whether tracked files differ from HEAD."""
        return bool(self._ask("status", "--porcelain", "--untracked-files=no"))

    @cached_property
    def origin(self) -> str | None:
        """The address of the remote `origin`: a URL, or an absolute path."""
        url = self._ask("remote", "get-url", "origin")
        return absolute_url(url, self.root) if url else None

    @cached_property
    def default_branch(self) -> str | None:
        if target := self._ask("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"):
            return target.removeprefix("refs/remotes/origin/")
        for name in ("main", "master"):
            if self._ask("show-ref", f"refs/heads/{name}", f"refs/remotes/origin/{name}"):
                return name
        return None

    @cached_property
    def date(self) -> datetime:
        """When HEAD was committed."""
        found = re.search(
            r"^committer .* (\d+) \S+$", self._ask("cat-file", "commit", "HEAD"), re.M
        )
        return datetime.fromtimestamp(int(found[1]) if found else 0, timezone.utc)

    def tracks(self, path: Path) -> bool:
        return bool(self._ask("ls-files", "--", f":(literal){path}"))

    def files(self) -> list[str]:
        """The paths of what git tracks, and of what it does not ignore."""
        listed = self._ask("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        return list(filter(None, listed.split("\0")))

    def _ask(self, *arguments: str) -> str:
        reply = git(self.root, *arguments)
        return reply.text if reply.ok else ""


def find_checkout(folder: Path) -> Checkout | None:
    """The checkout that holds `folder`. None without git, a repository or a commit."""
    folder = folder.resolve()
    # Path.exists raises where a folder above may not be searched.
    holders = (p for p in (folder, *folder.parents) if os.path.exists(p / ".git"))  # noqa: PTH110
    if not (root := next(holders, None)):
        return None
    try:
        # The commit itself, since `log` and `rev-parse` hide the parents in a shallow clone.
        reply = git(root, "cat-file", "--batch", stdin=b"HEAD\n")
    except MachineError:
        return None
    header, _, message = reply.text.partition("\n\n")
    lines = [line.split(" ") for line in header.split("\n")]
    if lines[0][1:2] != ["commit"]:
        return None
    parents = [words[1] for words in lines if words[0] == "parent"]
    return Checkout(root, lines[0][0], message.partition("\n")[0].strip(), parents)

"""Which commits came before a commit, also where the checkout has a depth of 1."""

import re

from ghbench.errors import MachineError
from ghbench.git.checkout import Checkout
from ghbench.git.command import git
from ghbench.git.remote import Remote
from ghbench.git.scratch import scratch_repository

FETCH_DEPTH = 2_000
_LIST = ("rev-list", "--date-order", "--max-count=50000")


def ancestors(commit: str, checkout: Checkout | None, remote: Remote | None) -> list[str] | None:
    """The commit and its ancestors, newest first. None where they cannot be known."""
    if not re.fullmatch(r"[0-9a-fA-F]{4,64}", commit):
        return None
    local = git(checkout.root, *_LIST, commit, "--").text.split() if checkout else []
    if checkout and local and is_complete(checkout):
        return local
    if remote is None:
        return None
    # The newest commits of a shallow checkout may not be pushed, but its oldest came from there.
    for start in dict.fromkeys([local[0], local[-1]] if local else [commit]):
        if fetched := _fetched(start, remote):
            known = set(fetched)
            return [unpushed for unpushed in local if unpushed not in known] + fetched
    return None


def is_complete(checkout: Checkout) -> bool:
    return git(checkout.root, "rev-parse", "--is-shallow-repository").text == "false"


def _fetched(commit: str, remote: Remote) -> list[str] | None:
    try:
        with scratch_repository(remote) as scratch:
            if not scratch.fetch([commit], f"--depth={FETCH_DEPTH}", "--filter=tree:0").ok:
                return None
            return scratch.run(*_LIST, commit, "--").text.split()
    except MachineError:
        return None

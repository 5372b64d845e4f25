"""The commits between two others, along first parents, also where the checkout has a depth of 1."""

import re
from pathlib import Path

from ghbench.errors import BadInput
from ghbench.git.ancestry import FETCH_DEPTH, is_complete
from ghbench.git.checkout import Checkout
from ghbench.git.command import git
from ghbench.git.remote import Remote
from ghbench.git.scratch import Scratch, scratch_repository
from ghbench.git.trees import local_commit
from ghbench.model.bisection import Candidate

_PULL_REQUEST = re.compile(r"^Merge pull request #(\d+)|\(#(\d+)\)$")
_LOG = ("log", "--first-parent", "--no-show-signature", "--format=%H%x00%P%x00%an%x00%s")


def commits_between(
    good: str, bad: str, checkout: Checkout, remote: Remote | None
) -> list[Candidate]:
    """The commits up to `bad`, oldest first, from the last one that `good` also has."""
    ends = [local_commit(ref, checkout) for ref in (good, bad)]
    if not remote or (all(ends) and is_complete(checkout)):
        return _listed(checkout.root, {good: ends[0], bad: ends[1]}, good, bad)
    with scratch_repository(remote) as scratch:
        known = zip((bad, good), ends[::-1], strict=True)
        found = {ref: _fetched(own or ref, scratch, checkout) for ref, own in known}
        return _listed(scratch.folder, found, good, bad)


def _fetched(ref: str, scratch: Scratch, checkout: Checkout) -> str | None:
    name, steps = re.split(r"([~^].*|$)", ref, maxsplit=1)[:2]
    name = checkout.head if name == "HEAD" else name.removeprefix("origin/")
    if not re.fullmatch(r"[^-+\s:][^\s:*]*", name):
        return None
    # An abbreviated id cannot be asked for, and may be among the ancestors of these.
    for wanted in (name, checkout.head, "HEAD"):
        if scratch.fetch([f"+{wanted}:refs/end"], f"--depth={FETCH_DEPTH}", "--filter=tree:0").ok:
            start = "refs/end" if wanted == name else name
            reply = scratch.attempt("rev-parse", "--verify", "-q", f"{start}{steps}^{{commit}}")
            if reply.ok and (wanted == name or re.fullmatch("[0-9a-f]+", name)):
                return reply.text
    return None


def _listed(folder: Path, ids: dict[str, str | None], good: str, bad: str) -> list[Candidate]:
    if unknown := [ref for ref in (good, bad) if not ids[ref]]:
        raise BadInput(f"'{unknown[0]}' is no branch, tag or commit here or on the remote")
    lines = git(folder, *_LOG, f"{ids[good]}..{ids[bad]}", "--").text.split("\n")[::-1]
    if not lines[0]:
        raise BadInput(f"{bad} has no commit that {good} lacks. Name the older, good commit first")
    if not (parents := lines[0].split("\0")[1].split()):
        raise BadInput(
            f"{good} is not among the ancestors of {bad} that can be fetched. Name a later one"
        )
    return [_candidate(line) for line in (git(folder, *_LOG, "-1", parents[0], "--").text, *lines)]


def _candidate(line: str) -> Candidate:
    name, _, author, subject = [*line.split("\0"), ""][:4]
    number = _PULL_REQUEST.search(subject)
    pull_request = int(number[1] or number[2]) if number else None
    return Candidate(name=name, subject=subject, author=author, pull_request=pull_request)

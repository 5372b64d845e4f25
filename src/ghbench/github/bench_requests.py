"""Turns a `/bench` comment, or a dispatch, into an authorised request for two fixed commits."""

import contextlib
import re
import shlex
from dataclasses import dataclass, field

from github import GithubException, UnknownObjectException

from ghbench.errors import BadInput
from ghbench.github.api import Api, calling
from ghbench.model.units import parse_share

_FULL_SHA = re.compile(r"[0-9a-f]{40}")
_WORD = re.compile(r"[\w*?\[][\w*?\[\].,=:/@+ -]{0,199}")
_MOST_WORDS = 50
_EXPECTING = re.compile(r"(?<!\S)(?:--)?expect-faster(?:=|\s+|$)(\S*)")


@dataclass(frozen=True)
class Request:
    head_sha: str
    base_sha: str
    branch: str
    select: list[str] = field(default_factory=list)
    pr: int | None = None
    expect_faster: float | None = None


def may_write(api: Api, login: str) -> bool:
    """Whether the user has write permission, which `author_association` or reading cannot show."""
    with calling(f"ask for {login}'s permission", "contents: read"):
        with contextlib.suppress(UnknownObjectException):
            return api.repository.get_collaborator_permission(login) in ("admin", "write")
        return False


def expectation_in(arguments: str) -> tuple[float | None, str]:
    """What `--expect-faster PERCENT` asks for, and the other arguments."""
    if not (found := _EXPECTING.search(arguments)):
        return None, arguments
    try:
        return parse_share(found[1]), _EXPECTING.sub("", arguments, count=1)
    except ValueError:
        raise BadInput("--expect-faster needs a percentage, as in 10%") from None


def selection_in(arguments: str) -> list[str]:
    try:
        words = shlex.split(arguments)
    except ValueError:
        raise BadInput("a quote is left open") from None
    if odd := next((word for word in words if not _WORD.fullmatch(word)), None):
        raise BadInput(f"'{odd[:60]}' is neither a name glob nor a key=value filter")
    if len(words) > _MOST_WORDS:
        raise BadInput(f"it has more than {_MOST_WORDS} words")
    return words


def for_pull_request(api: Api, number: int, words: list[str], repository: str) -> Request:
    """The request for a pull request's head, read once. A fork's could move, so must be named."""
    with calling(f"read pull request {number}", "pull-requests: read"):
        pull = api.repository.get_pull(number)
        head, named = (
            pull.head,
            [word.lower() for word in words if _FULL_SHA.fullmatch(word.lower())],
        )
        is_fork = not head.repo or head.repo.full_name != repository
        if pull.state != "open":
            raise BadInput("the pull request is closed")
        if is_fork and not named:
            raise BadInput(
                "the code is a fork's, so name the full SHA of the commit that you have read"
            )
        if named and set(named) != {head.sha}:
            raise BadInput(
                f"{named[0][:12]} is not the pull request's head. Read what was pushed since"
            )
        select = [word for word in words if word.lower() not in named]
        branch = head.label if is_fork else head.ref
        return Request(head.sha, _merge_base(api, pull.base.ref, head.sha), branch, select, number)


def for_branch(api: Api, ref: str, default_branch: str, words: list[str]) -> Request:
    with calling(f"find {ref}", "contents: read"):
        try:
            commit = api.repository.get_commit(ref).complete()
        except GithubException as error:
            if error.status in (404, 422):
                raise BadInput(f"the repository has no branch, tag or commit '{ref}'") from None
            raise
        base = _merge_base(api, default_branch, commit.sha)
        base = commit.parents[0].sha if base == commit.sha and commit.parents else base
        return Request(commit.sha, base, ref, words)


def react(api: Api, number: int, comment: int, reaction: str) -> None:
    with calling("react to the comment", "pull-requests: write"):
        api.repository.get_issue(number).get_comment(comment).create_reaction(reaction)


def _merge_base(api: Api, branch: str, commit: str) -> str:
    return api.repository.compare(branch, commit).merge_base_commit.sha

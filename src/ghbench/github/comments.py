"""The one comment on a pull request, and the one issue, that ghbench keeps for a suite."""

import contextlib
import itertools
import re
from collections.abc import Collection
from dataclasses import dataclass

from github import GithubException
from github.Issue import Issue
from github.IssueComment import IssueComment

from ghbench.github.api import Api, calling, created_once
from ghbench.model.base import slug

# GitHub takes 65,536 characters.
MOST_BYTES = 60_000
_MOST_PULLS = 300
_STAMP = re.compile(r"<!-- ghbench \S+ (\d+) (\d+) -->")


@dataclass(frozen=True)
class Note:
    key: str
    text: str
    # The workflow run and its attempt. A note never replaces that of a later one.
    order: tuple[int, int] = (0, 0)

    @property
    def marker(self) -> str:
        return f"<!-- ghbench {slug(self.key)} "

    @property
    def body(self) -> str:
        return f"{self.marker}{self.order[0]} {self.order[1]} -->\n{self.text}"


def keep_comment(api: Api, number: int, note: Note) -> str:
    """Writes or updates our comment on a pull request, and returns its address."""
    with calling(f"comment on #{number}", "pull-requests: write"):
        return _keep_comment(api, api.repository.get_issue(number), note)


def _keep_comment(api: Api, issue: Issue, note: Note) -> str:
    def own() -> list[IssueComment]:
        marked = (each for each in issue.get_comments() if each.body.startswith(note.marker))
        return [comment for comment in marked if api.is_own(comment.user)]

    posted: list[IssueComment] = []

    def post() -> IssueComment:
        posted.append(issue.create_comment(note.body))
        return posted[0]

    comment = created_once(lambda: next(iter(own()), None), post)
    if posted and (first := next(iter(own()), comment)).id != comment.id:
        with contextlib.suppress(GithubException):  # another job posted at the same moment
            comment.delete()
        comment = first
    stamp = _STAMP.match(comment.body)
    if comment.body != note.body and not (stamp and (int(stamp[1]), int(stamp[2])) > note.order):
        comment.edit(note.body)
    return comment.html_url


def keep_issue(api: Api, title: str, note: Note) -> Issue:
    """Opens the issue, or adds a comment to the open one, which tells its subscribers."""

    def find() -> Issue | None:
        issues = api.repository.get_issues(state="open")
        marked = (issue for issue in issues if (issue.body or "").startswith(note.marker))
        return next((issue for issue in marked if api.is_own(issue.user)), None)

    with calling("open an issue", "issues: write"):
        issue = created_once(find, lambda: api.repository.create_issue(title, note.body))
        if not issue.body.startswith(f"{note.marker}{note.order[0]} "):
            _keep_comment(api, issue, Note(f"{note.key} {note.order[0]}", note.text, note.order))
        return issue


def labels_of(api: Api, number: int) -> set[str]:
    with calling(f"read the labels of #{number}", "pull-requests: read"):
        return {label.name for label in api.repository.get_issue(number).get_labels()}


def merged_with_label(api: Api, label: str, commits: Collection[str]) -> int | None:
    """The number of a pull request with that label that one of the commits merged."""
    with calling("read the merged pull requests", "pull-requests: read"):
        closed = api.repository.get_pulls(state="closed", sort="updated", direction="desc")
        for pull in itertools.islice(closed, _MOST_PULLS):
            if pull.merged_at and label.lower() in (each.name.lower() for each in pull.labels):
                # Since API version 2026-03-10, only this event names the commit of the merge.
                events = api.repository.get_issue(pull.number).get_events()
                if any(each.event == "merged" and each.commit_id in commits for each in events):
                    return pull.number
    return None

"""GitHub's REST API, through PyGithub. It is slow to import, so import this only to use it."""

import contextlib
import time
from collections.abc import Callable, Iterator
from typing import TypeVar

import requests
from github import Auth, Github, GithubException, GithubRetry, RateLimitExceededException
from github.NamedUser import NamedUser
from github.Organization import Organization

from ghbench.errors import MachineError, asking_for
from ghbench.github.context import Context

T = TypeVar("T")
TRIES = 4
BACKOFF_SECONDS = 1.0
_LONGEST_WAIT = 90


class Api:
    def __init__(self, github: Context, token: str | None):
        # Never a POST, whose first try may have worked: see `created_once`.
        retry = GithubRetry(
            total=TRIES,
            backoff_factor=BACKOFF_SECONDS,
            allowed_methods={"GET", "PATCH", "DELETE"},
            max_rate_limit_wait=_LONGEST_WAIT,
        )
        self._client = Github(
            auth=Auth.Token(token) if token else None,
            base_url=github.api_url,
            retry=retry,
            per_page=100,
            lazy=True,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        self.repository = self._client.get_repo(github.repository)

    def is_own(self, author: NamedUser | Organization | None) -> bool:
        """Whether we are the author. A job's token may not ask who it is, but is always a bot."""
        if author is None or author.type == "Bot":
            return author is not None
        with contextlib.suppress(GithubException):
            return author.login == self._client.get_user().login
        return False


@contextlib.contextmanager
def calling(purpose: str, permission: str) -> Iterator[None]:
    try:
        yield
    except GithubException as error:
        said = error.data.get("message") if isinstance(error.data, dict) else error.message
        fix = (
            f" {asking_for(permission)}A pull request from a fork cannot write."
            if error.status in (401, 403, 404) and not _is_passing(error)
            else ""
        )
        raise MachineError(
            f"could not {purpose}: GitHub said {error.status}, {said}.{fix}"
        ) from None
    except requests.RequestException as error:
        raise MachineError(f"could not {purpose}: {error}") from None


def created_once(find: Callable[[], T | None], create: Callable[[], T]) -> T:
    """Finds a thing or creates it. A failed POST may have worked, so each retry looks first."""
    for attempt in range(TRIES - 1):
        try:
            return find() or create()
        except (GithubException, requests.RequestException) as error:
            wait = BACKOFF_SECONDS * 2**attempt
            if isinstance(error, GithubException):
                headers = {name.lower(): text for name, text in (error.headers or {}).items()}
                wait = float(headers.get("retry-after", wait))
                if not _is_passing(error) or wait > _LONGEST_WAIT:
                    raise
            time.sleep(wait)
    return find() or create()


def _is_passing(error: GithubException) -> bool:
    return isinstance(error, RateLimitExceededException) or error.status in (429, *range(500, 600))

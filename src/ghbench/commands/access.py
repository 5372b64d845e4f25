"""The token, and what it opens."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ghbench.commands.declaration import option
from ghbench.git.checkout import Checkout
from ghbench.git.remote import Remote
from ghbench.github import context

if TYPE_CHECKING:
    from ghbench.github.api import Api


@dataclass(frozen=True, kw_only=True)
class AccessOptions:
    token: str | None = option(
        "The token for git and GitHub's API. It goes to no other host, and to no benchmark.",
        envvar="GITHUB_TOKEN",
        action_default="${{ github.token }}",
    )

    def remote_at(self, url: str) -> Remote:
        is_github = url.startswith(f"{context.server_url()}/")
        return Remote(url, self.token if is_github else None)

    def remote_of(self, checkout: Checkout | None) -> Remote | None:
        github = context.current()
        url = (checkout and checkout.origin) or (github and github.repository_url)
        return self.remote_at(url) if url else None

    def api(self) -> "Api":
        from ghbench.github.api import Api  # PyGithub is slow to import

        github = context.current()
        assert github
        return Api(github, self.token)

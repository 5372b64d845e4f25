"""A repository elsewhere, and how to sign in to it."""

import base64
import re
from dataclasses import dataclass
from pathlib import Path

_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")


def absolute_url(url: str, folder: Path) -> str:
    """The URL as it is, or the path resolved from `folder`. git tells them apart by the colon."""
    return url if re.match(r"[^/]+:", url) else str((folder / Path(url).expanduser()).resolve())


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


@dataclass(frozen=True, repr=False)
class Remote:
    url: str
    token: str | None = None

    def __str__(self) -> str:
        return without_credentials(self.url)

    def __repr__(self) -> str:
        return f"Remote({str(self)!r})"

    def config(self) -> list[tuple[str, str]]:
        """The git settings that make this the remote `origin`."""
        settings = [("remote.origin.url", absolute_url(self.url, Path.cwd()))]
        # A URL that holds credentials signs in with those.
        if self.token and (server := re.match(r"https?://[^/@]+/", self.url)):
            login = base64.b64encode(f"x-access-token:{self.token}".encode()).decode()
            # Also for the server, which has the submodules. An inherited header may be for either.
            for header in (f"http.{scope}.extraheader" for scope in (server[0], self.url)):
                # The empty value drops inherited headers: GitHub refuses two logins.
                settings += [(header, ""), (header, f"Authorization: Basic {login}")]
        return settings

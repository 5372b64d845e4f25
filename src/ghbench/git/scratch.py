"""A throwaway bare repository that holds as little of a remote as will do."""

import random
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ghbench.errors import MachineError
from ghbench.git.command import Config, git
from ghbench.git.refusals import failure, fix_for
from ghbench.git.remote import Remote
from ghbench.programs import Reply

# How often to try a remote that fails for no reason that it names.
TRIES = 5

_SETTINGS = {
    "protocol.version": "2",  # version 0 refuses a request for single blobs
    "remote.origin.promisor": "true",
    "pack.window": "0",  # a delta needs a changed file's old content; HTTP ignores --no-thin
    "http.lowSpeedLimit": "1",  # with the next, ends a connection that has stalled
    "http.lowSpeedTime": "60",
    # The user's own settings are meant for other repositories.
    "safe.bareRepository": "all",
    "core.hooksPath": "/dev/null",
    "push.gpgSign": "false",
    "maintenance.auto": "false",
    "gc.auto": "0",
}


def back_off(attempt: int) -> None:
    """Sleeps before a retry, for a random time so that jobs do not collide again."""
    time.sleep(random.uniform(0, min(8, 0.25 * 2**attempt)))


def is_absent(reply: Reply) -> bool:
    """Whether a fetch reached the remote, and it lacks what was asked for."""
    return bool(re.search("couldn't find remote ref|not our ref", reply.complaint))


@dataclass
class Scratch:
    folder: Path
    remote: Remote

    def attempt(self, *arguments: str, stdin: bytes = b"", config: Config = ()) -> Reply:
        config = [*_SETTINGS.items(), *self.remote.config(), *config]
        return git(self.folder, *arguments, stdin=stdin, config=config)

    def run(self, *arguments: str, stdin: bytes = b"", config: Config = ()) -> Reply:
        reply = self.attempt(*arguments, stdin=stdin, config=config)
        if not reply.ok:
            raise failure(f"run `git {arguments[0]}` on a copy of {self.remote}", reply.complaint)
        return reply

    def fetch(self, wanted: list[str], *options: str, config: Config = ()) -> Reply:
        """Fetches refspecs or object ids in one request, and outlasts a dropped connection."""
        command = ("fetch", "--quiet", "--no-tags", "--recurse-submodules=no", "--stdin", *options)
        for attempt in range(TRIES):
            if attempt:
                back_off(attempt - 1)
            reply = self.attempt(
                *command, "origin", stdin="\n".join(wanted).encode(), config=config
            )
            if reply.ok or is_absent(reply) or fix_for(reply.complaint):
                break
        return reply


@contextmanager
def scratch_repository(remote: Remote) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="ghbench-git-") as folder:
        scratch = Scratch(Path(folder), remote)
        scratch.run("init", "--quiet", "--bare", "--template=")
        if not scratch.attempt("config", "remote.origin.url").ok:
            raise MachineError("This git ignores GIT_CONFIG_COUNT. Install git 2.31 or newer.")
        yield scratch

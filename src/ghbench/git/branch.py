"""Reads and commits to a remote branch without a checkout, fetching only the files asked for."""

import io
from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack

from ghbench.errors import BadInput, MachineError
from ghbench.git import commits
from ghbench.git.commits import Changes, TreeEntry
from ghbench.git.refusals import failure, fix_for
from ghbench.git.remote import Remote
from ghbench.git.scratch import TRIES, back_off, is_absent, scratch_repository

# Each lost race is another job's success, so this many jobs at once are certain to land.
MOST_RACES = 100


class RemoteBranch:
    """A context manager that shows a remote branch as it was on entry, or at the last `update`."""

    def __init__(self, remote: Remote, name: str) -> None:
        self.remote = remote
        self.name = name
        self._ref = f"refs/heads/{name}"
        self._tip: str | None = None
        self._tree: dict[str, TreeEntry] = {}
        self._downloaded: set[str] = set()

    def __str__(self) -> str:
        return f"branch '{self.name}' of {self.remote}"

    def __enter__(self) -> "RemoteBranch":
        with ExitStack() as stack:
            self._scratch = stack.enter_context(scratch_repository(self.remote))
            if not self._scratch.attempt("check-ref-format", self._ref).ok:
                raise BadInput(f"'{self.name}' is not a valid name for a git branch.")
            self._fetch_tip()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()
        self._downloaded.clear()

    @property
    def exists(self) -> bool:
        return self._tip is not None

    def paths(self) -> Collection[str]:
        return {path for path, entry in self._tree.items() if entry.mode != commits.SUBMODULE}

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of each of these files that exists, downloaded in one request."""
        blobs = {path: self._tree[path].object_id for path in paths if path in self._tree}
        if not blobs:
            return {}
        if lacking := set(blobs.values()) - self._downloaded:
            # Told that we have the tip, the server would take it that we have its files.
            unannounced = [("fetch.negotiationAlgorithm", "noop")]
            reply = self._scratch.fetch(sorted(lacking), "--filter=blob:none", config=unannounced)
            if not reply.ok:
                raise failure(f"read {self}", reply.complaint)
            self._downloaded |= lacking
        request = "\n".join(blobs.values()).encode()
        reply = self._scratch.run("cat-file", "--batch=%(objectsize)", "--buffer", stdin=request)
        stream = io.BytesIO(reply.output)
        return {path: stream.read(int(stream.readline()) + 1)[:-1] for path in blobs}

    def update(
        self, change: Callable[[], Changes], message: str, create: bool = True
    ) -> str | None:
        """Commits what `change` returns, where None deletes a path.

        `change` is called again whenever the branch has moved meanwhile. Returns the commit, or
        None where nothing changed.
        """
        self._fetch_tip()
        failures = 0
        for attempt in range(MOST_RACES):
            if not (create or self.exists):
                raise BadInput(f"There is no {self}. Push it first, or name another branch.")
            if not (changes := commits.real_changes(change(), self._tree)):
                return None
            parent, commit = self._tip, self._commit(changes, message)
            push = self._scratch.attempt("push", "origin", f"{commit}:{self._ref}")
            if push.ok:
                self._move_to(commit)
                return commit
            if fix_for(push.complaint):
                raise failure(f"push to {self}", push.complaint)
            back_off(attempt)
            self._fetch_tip()
            if self._tip == commit:  # it landed, and only the answer was lost
                return commit
            # Servers word a lost race in many ways, but it always moves the branch.
            failures += self._tip == parent
            if failures == TRIES:
                raise failure(f"push to {self}", push.complaint)
        raise MachineError(f"Other pushes to {self} came first {MOST_RACES} times. Run this again.")

    def _commit(self, changes: Changes, message: str) -> str:
        stream = commits.import_stream(changes, self._tree, self._tip, message)
        options = ("--quiet", "--force", "--date-format=now")
        return self._scratch.run("fast-import", *options, stdin=stream).text

    def _fetch_tip(self) -> None:
        reply = self._scratch.fetch([f"+{self._ref}:refs/tip"], "--depth=1", "--filter=blob:none")
        if reply.ok:
            self._move_to(self._scratch.run("rev-parse", "refs/tip").text)
        elif is_absent(reply):
            self._tip, self._tree = None, {}
        else:
            raise failure(f"read {self}", reply.complaint)

    def _move_to(self, commit: str) -> None:
        if commit != self._tip:
            self._tree = commits.parse_tree(self._scratch.run("ls-tree", "-r", "-z", commit).output)
            self._tip = commit

"""Where history is kept, and which runs make its trunk."""

import contextlib
import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ghbench.app.job import Job
from ghbench.errors import BadInput
from ghbench.git.ancestry import ancestors
from ghbench.git.branch import RemoteBranch
from ghbench.git.checkout import Checkout, find_checkout
from ghbench.git.remote import Remote
from ghbench.history.baselines import Ancestors
from ghbench.history.history import History, open_history
from ghbench.model.run import DEFAULT_BRANCH, LOCAL_HISTORY, Run
from ghbench.readers.identity import public
from ghbench.verdict.baseline import Baseline


@dataclass(frozen=True)
class Store:
    history: Path | None = None
    history_branch: str | None = None
    history_remote: str | None = None
    history_token: str | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.history and (self.history_branch or self.history_remote):
            raise BadInput("history is kept in one place. Give --history or --history-branch")

    @property
    def is_named(self) -> bool:
        return bool(self.history or self.history_branch or self.history_remote)


@dataclass(frozen=True)
class Trunk:
    default_branch: str | None = None
    trunk: bool | None = None


def is_on_a_laptop(job: Job, store: Store) -> bool:
    """Whether the history is the local one, in which every branch counts."""
    return not (store.is_named or job.github)


def store_name(job: Job, store: Store) -> str:
    if store.history or is_on_a_laptop(job, store):
        return str(store.history or LOCAL_HISTORY)
    return f"the branch {store.history_branch or DEFAULT_BRANCH}"


def _arguments(job: Job, store: Store) -> list[str]:
    if store.history or is_on_a_laptop(job, store):
        return ["--history", str(store.history)] if store.history else []
    remote = ["--history-remote", public(store.history_remote)] if store.history_remote else []
    return ["--history-branch", store.history_branch or DEFAULT_BRANCH, *remote]


@contextlib.contextmanager
def opened(job: Job, store: Store) -> Iterator[History]:
    with contextlib.ExitStack() as stack:
        if store.history or is_on_a_laptop(job, store):
            history = open_history(store.history or LOCAL_HISTORY)
        else:
            branch = RemoteBranch(remote_of(job, store), store.history_branch or DEFAULT_BRANCH)
            history = open_history(stack.enter_context(branch))
        history.arguments = _arguments(job, store)
        yield history


@contextlib.contextmanager
def opened_with_runs(job: Job, store: Store) -> Iterator[History]:
    """Opens the history, refuses an empty one, and warns of the damaged files that were met."""
    with opened(job, store) as history:
        if not history.names():
            raise BadInput(f"there is no run in {history}. Give --history or --history-branch")
        yield history
        job.warn(*history.damaged)


def remote_of(job: Job, store: Store) -> Remote:
    if url := store.history_remote:
        url = str(Path(url).absolute()) if Path(url).exists() else url
        return Remote(url, store.history_token) if store.history_token else job.remote_at(url)
    if remote := job.remote_of(job.checkout):
        return Remote(remote.url, store.history_token or remote.token)
    raise BadInput(
        "a history branch needs a repository, and there is no checkout with an origin here. "
        "Give --history-remote URL"
    )


def lineage(job: Job, commit: str | None, checkout: Checkout | None) -> Ancestors:
    """A function that finds a commit's ancestors, once and only if asked: it may take a fetch."""
    root = checkout and checkout.root
    return lambda: _ancestors(commit, root, job.remote_of(job.checkout)) if commit else None


@functools.cache
def _ancestors(commit: str, root: Path | None, remote: Remote | None) -> list[str] | None:
    return ancestors(commit, find_checkout(root) if root else None, remote)


def stored_baseline(
    job: Job,
    store: Store,
    trunk: Trunk,
    history: History,
    run: Run,
    checkout: Checkout | None,
    testbed: str | None = None,
) -> Baseline:
    commits = lineage(job, (run.pr and run.pr.base_sha) or run.commit_sha, checkout)
    if testbed:
        moved = [result.model_copy(update={"testbed": testbed}) for result in run.results]
        run = run.model_copy(update={"results": moved, "run_id": "on another testbed"})
    is_local, branch = is_on_a_laptop(job, store), run.pr.base_branch if run.pr else run.branch
    branch = None if is_local or branch in _trunk_branches(job, trunk) else branch
    baseline = history.baseline(run, commits, trunk_only=not is_local, branch=branch)
    baseline.testbed, baseline.store = testbed, history.arguments
    return baseline


def why_not_trunk(job: Job, trunk: Trunk, run: Run) -> str | None:
    if run.pr:
        return f"it is of pull request {run.pr.number}"
    if trunk.trunk is not None:
        return None if trunk.trunk else "--no-trunk was given"
    if run.branch and run.branch not in _trunk_branches(job, trunk):
        return f"it is of {run.branch}, which is not the default branch"
    if run.dirty and run.is_local:
        return "the tree had local changes"
    if any(shard.overrides for shard in run.shards):
        return "it was measured with --set"
    return None


def _trunk_branches(job: Job, trunk: Trunk) -> set[str | None]:
    if known := trunk.default_branch or (job.github and job.github.default_branch):
        return {known}
    return {"main", "master", job.checkout.default_branch if job.checkout else None}

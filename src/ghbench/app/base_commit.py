"""Which commit `--baseline auto` means."""

import itertools
from collections.abc import Iterator, Sequence

from ghbench.app.job import Job
from ghbench.app.planning import LoadedSuite
from ghbench.app.store import Store, lineage, opened
from ghbench.errors import BadInput, GhbenchError
from ghbench.git.checkout import Checkout
from ghbench.git.trees import merge_base
from ghbench.history.reader import StoredRun

_MOST_RUNS = 30


def deletes_a_branch(job: Job) -> bool:
    """Such a push is given the default branch's commit, and has no change of its own."""
    return bool(job.github and job.github.event_name == "push" and job.github.payload("deleted"))


def automatic_base(job: Job, suite: LoadedSuite, store: Store, checkout: Checkout) -> str:
    github = job.github
    if deletes_a_branch(job):
        return checkout.head
    if github and github.pr and checkout.parents[1:] == [github.pr.head_sha]:
        return checkout.parents[0]  # of the merge commit. The event's own base can lag
    if github and (queued := github.payload("merge_group", "base_sha")):
        return str(queued)
    target = github and ((github.pr and github.pr.base_branch) or github.default_branch)
    trunk = target or checkout.default_branch or "main"
    if checkout.dirty and not github and checkout.branch == trunk:
        return checkout.head
    branch = github.branch_at(checkout.head) if github and not github.pr else None
    # A branch that was rebased would be blamed for what trunk has done since.
    is_pushed = github and github.event_name == "push" and not github.payload("forced")
    if branch and (branch == trunk or is_pushed):
        if earlier := _before_the_event(job, suite, store, checkout, branch):
            return earlier
        if branch == trunk and github and github.event_name == "push":
            raise BadInput(
                f"this push leaves no earlier commit of {branch} to pair with. Name the baseline"
            )
    return merge_base(trunk, checkout, job.remote_of(checkout))


def _before_the_event(
    job: Job, suite: LoadedSuite, store: Store, checkout: Checkout, branch: str
) -> str | None:
    """The branch's last measured commit, or else where it stood. Cancelled runs leave gaps."""
    before = job.github and job.github.payload("before")
    before = before if isinstance(before, str) and before.strip("0") else None
    line = lineage(job, before, checkout)()
    if not line and job.github and job.github.payload("forced"):
        before = None  # the remote has dropped it
    if line and checkout.head in line:  # the branch was set back
        line = line[: line.index(checkout.head)]
    elif not line:
        line = (lineage(job, checkout.head, checkout)() or [])[1:]
    return next(_measured(job, suite, store, branch, line), before)


def _measured(
    job: Job, suite: LoadedSuite, store: Store, branch: str, commits: Sequence[str]
) -> Iterator[str]:
    """The first of the commits that the history has for this branch and these cases."""
    cases, places = {case.name for case in suite.selected}, {c[:12]: c for c in commits}

    def has_a_case(run: StoredRun) -> bool:
        return any(
            series.suite == suite.settings.name and series.case in cases and value is not None
            for shard, layout in run.newest_attempts
            for (_, series), value in zip(layout, shard.values, strict=True)
        )

    try:
        with opened(job, store) as history:
            names = (n for n in history.newest_first(trunk_only=False) if n.commit in places)
            runs = history.reader.runs(list(itertools.islice(names, _MOST_RUNS)))
            found = {r.name.commit for r in runs if r.is_usual_run_of(branch) and has_a_case(r)}
    except GhbenchError as error:
        job.warn(f"the history does not say which commit was measured last: {error}")
        return iter(())
    return (commit for commit in commits if commit[:12] in found)

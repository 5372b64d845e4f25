"""Which run this is and what it measured, from the checkout and the workflow."""

import secrets
from datetime import datetime, timezone

from ghbench.app.job import Job
from ghbench.git.checkout import Checkout
from ghbench.model.run import LOCAL_RUN_PREFIX, Run, RunHeader

# git's own word for no branch. A run that names no branch at all counts as trunk.
DETACHED = "HEAD"


def now() -> datetime:
    return datetime.now(timezone.utc)


def measured_header(
    job: Job, checkout: Checkout | None, run_id: str | None, branch: str | None
) -> RunHeader:
    github, date = job.github, now()
    header = RunHeader(run_date=date, branch=branch)
    if checkout:
        header.commit_sha, header.subject = checkout.head, checkout.subject
        header.dirty = checkout.dirty
    if github:
        header.commit_sha = header.commit_sha or github.sha
        header.branch = header.branch or github.branch_at(header.commit_sha)
        header.pr, header.repository_url = github.pr, github.repository_url
        if header.pr and not header.pr.head_sha:  # a comment's event names no commit
            header.pr.head_sha = header.commit_sha or ""
        # The event's base can lag behind the one that the merge commit was made from.
        if header.pr and checkout and checkout.parents[1:] == [header.pr.head_sha]:
            header.pr.base_sha = checkout.parents[0]
    if checkout:
        header.branch = header.branch or checkout.branch or DETACHED
    local_id = f"{LOCAL_RUN_PREFIX}{date:%Y%m%dT%H%M%S}-{secrets.token_hex(3)}"
    header.run_id = run_id or (github and github.run_id) or local_id
    return header


def with_workflow_header(job: Job, run: Run) -> Run:
    """The run with the workflow's header: a tool's file has none, and a pull request's may lie."""
    github = job.github
    if not github or (run.run_id not in (None, github.run_id) and not github.pr):
        return run
    # The event alone says whether, and of which pull request, this is a run.
    pr = run.pr if github.event_name == "workflow_run" else github.pr
    if pr and run.pr and run.pr.number == pr.number:
        pr = run.pr
    commit = run.commit_sha or github.sha
    known = {
        "run_id": github.run_id,
        "run_date": run.run_date and min(run.run_date, now()),
        "commit_sha": commit,
        "branch": run.branch or github.branch_at(commit),
        "pr": pr,
        "repository_url": github.repository_url,
    }
    return run.model_copy(update=known)

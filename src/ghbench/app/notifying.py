"""Where a verdict goes on GitHub. The target always comes from the event, never from a run file."""

from collections.abc import Sequence, Set
from dataclasses import dataclass

from ghbench import console
from ghbench.app.job import WHERE_THE_REST_IS, Job
from ghbench.app.store import lineage
from ghbench.errors import MachineError
from ghbench.model.run import Run
from ghbench.report import markdown
from ghbench.report.blocks import Block, Links


@dataclass(frozen=True)
class Notifying:
    comment: bool
    comment_key: str | None
    site_url: str | None
    accept_label: str
    open_issue: bool


def accepting_label(job: Job, notifying: Notifying) -> str | None:
    """The accept label, if the pull request has it. Asks GitHub, as a re-run's event is old."""
    github, label = job.github, notifying.accept_label
    if not (github and (number := github.pr.number if github.pr else github.queued_pr)):
        return None
    from ghbench.github.comments import labels_of

    try:
        labels = labels_of(job.api(), number)
    except MachineError as error:
        job.warn(str(error))
        listed = github.payload("pull_request", "labels") or github.payload("issue", "labels")
        labels = {each["name"] for each in listed or ()}
    return label if label.lower() in map(str.lower, labels) else None


def merged_acceptance(job: Job, notifying: Notifying, run: Run, befores: Set[str | None]) -> str:
    """Why trunk's step is accepted, if a pull request with the label was merged since `befores`."""
    if not (job.github and job.token and run.commit_sha and befores):
        return ""
    from ghbench.github.comments import merged_with_label

    ancestry = lineage(job, run.commit_sha, job.checkout)() or []
    since = next((ancestry[:n] for n, each in enumerate(ancestry) if each in befores), [])
    try:
        merged = merged_with_label(job.api(), notifying.accept_label, {run.commit_sha, *since})
    except MachineError as error:
        console.say(f"No label can accept this step, since ghbench {error}")
        return ""
    return f"#{merged} was merged with the label {notifying.accept_label}" if merged else ""


def notify(
    job: Job, notifying: Notifying, run: Run, blocks: Sequence[Block], about: str, is_news: bool
) -> None:
    """Writes the verdict to the pull request's comment, or for trunk's news to an issue."""
    github = job.github
    if not (github and ((notifying.open_issue and is_news) or (notifying.comment and github.pr))):
        return
    from ghbench.github.comments import MOST_BYTES, Note, keep_comment, keep_issue

    view = f"?view=pr&number={github.pr.number}" if github.pr else ""
    dashboard = {"The dashboard": notifying.site_url + view} if notifying.site_url else {}
    links = Links(dashboard | {"The workflow run": github.run_url})
    text = markdown.render([*blocks, links], MOST_BYTES, WHERE_THE_REST_IS)
    named = {result.shard: result.suite for result in run.results}
    suites = sorted({each.suite or named.get(each.name) or each.source for each in run.shards})
    subject = notifying.comment_key or f"{', '.join(suites)} {about}".strip()
    note = Note(f"verdict {subject}", text, (int(github.run_id or 0), github.attempt))
    if github.pr:
        job.set_outputs(comment_url=keep_comment(job.api(), github.pr.number, note))
    else:
        title = f"Benchmarks may have regressed{f': {subject[:100]}' if subject else ''}"
        issue = keep_issue(job.api(), title, note)
        job.set_outputs(comment_url=issue.html_url, issue=issue.number)


def answer_on_issue(job: Job, number: int, key: str, blocks: Sequence[Block]) -> None:
    if not (github := job.github):
        job.warn("--issue works only in a workflow")
        return
    from ghbench.github.comments import MOST_BYTES, Note, keep_comment

    text = markdown.render([*blocks, Links({"The workflow run": github.run_url})], MOST_BYTES)
    try:
        keep_comment(job.api(), number, Note(key, text, (int(github.run_id or 0), github.attempt)))
    except MachineError as error:
        job.warn(f"{error} The answer is in the job summary.")

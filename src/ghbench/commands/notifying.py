"""Where a verdict goes on GitHub. The target always comes from the event, never from a run file."""

from collections.abc import Sequence
from dataclasses import dataclass

from ghbench.commands.declaration import option
from ghbench.commands.reporting import WHERE_THE_REST_IS
from ghbench.commands.store import TrunkOptions
from ghbench.compare.comparison import Comparison
from ghbench.errors import MachineError
from ghbench.github import context, workflow
from ghbench.model.run import Run
from ghbench.report import markdown
from ghbench.report.blocks import Block, Links


@dataclass(frozen=True, kw_only=True)
class NotifyingOptions(TrunkOptions):
    comment: bool = option("Keeps one comment on the pull request up to date.", True)
    comment_key: str | None = option(
        "Keeps two jobs' comments apart. By default, there is one for each suite.", metavar="TEXT"
    )
    site_url: str | None = option(
        "The address of the deployed benchmarks page, for the comment to link to.", metavar="URL"
    )
    accept_label: str = option(
        "The label that accepts a pull request's regressions.", "accept-regression", metavar="NAME"
    )
    open_issue: bool = option("Reports the default branch's new suspects in one issue.", False)

    def accepting_label(self) -> str | None:
        """Asked anew, since a re-run keeps the event of its first attempt."""
        github = context.current()
        if not (github and (number := github.pr.number if github.pr else github.queued_pr)):
            return None
        try:
            api = self.api()
            from ghbench.github.comments import labels_of

            labels = labels_of(api, number)
        except MachineError as error:
            workflow.warn(str(error))
            listed = github.payload("pull_request", "labels") or github.payload("issue", "labels")
            labels = {label["name"] for label in listed or ()}
        return self.accept_label if self.accept_label.lower() in map(str.lower, labels) else None

    def subject(self, run: Run) -> str:
        named = {result.shard: result.suite for result in run.results}
        suites = {each.suite or named.get(each.name) or each.source for each in run.shards}
        return ", ".join(sorted(suites))

    def notify(self, comparison: Comparison, run: Run, blocks: Sequence[Block]) -> None:
        github = context.current()
        is_news = comparison.suspects or comparison.regressions
        opens_issue = self.open_issue and is_news and not self.why_not_trunk(run)
        if not (github and (opens_issue or (self.comment and github.pr))):
            return
        api = self.api()
        from ghbench.github.comments import MOST_BYTES, Note, keep_comment, keep_issue

        view = f"?view=pr&number={github.pr.number}" if github.pr else ""
        dashboard = {"The dashboard": self.site_url + view} if self.site_url else {}
        links = Links(dashboard | {"The workflow run": github.run_url})
        text = markdown.render([*blocks, links], MOST_BYTES, WHERE_THE_REST_IS)
        subject = self.comment_key or self.subject(run)
        note = Note(f"verdict {subject}", text, (int(github.run_id or 0), github.attempt))
        if github.pr:
            workflow.set_outputs(comment_url=keep_comment(api, github.pr.number, note))
        else:
            title = f"Benchmarks may have regressed{f': {subject[:100]}' if subject else ''}"
            workflow.set_outputs(comment_url=keep_issue(api, title, note))

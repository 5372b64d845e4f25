"""What `compare` and `ci` share: finding the baseline, delivering the verdict, and the gate."""

from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import option
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.compare.baseline import Baseline
from ghbench.compare.comparison import Comparison, FailOn
from ghbench.errors import CheckFailed
from ghbench.files import write_atomically
from ghbench.git.ancestry import ancestors
from ghbench.git.checkout import Checkout
from ghbench.github import workflow
from ghbench.history.history import History
from ghbench.model.run import Run
from ghbench.report import markdown
from ghbench.report.comparison import comparison_report, headline


@dataclass(frozen=True, kw_only=True)
class VerdictOptions(StoreOptions):
    fail_on: FailOn = option("What fails the job. Each level includes those before it.", "error")
    json: Path | None = option("Writes the comparison there as JSON.", metavar="FILE")
    markdown: Path | None = option("Writes the report there as Markdown.", metavar="FILE")


def stored_baseline(
    history: History, run: Run, checkout: Checkout | None, options: StoreOptions
) -> Baseline:
    def lineage() -> list[str] | None:
        base = (run.pr and run.pr.base_sha) or run.commit_sha
        return ancestors(base, checkout, options.workspace_remote()) if base else None

    # On a laptop, the run before this one is the one to compare with, whatever its branch.
    return history.baseline(run, lineage, trunk_only=not options.is_local_default)


def deliver(comparison: Comparison, options: VerdictOptions) -> None:
    blocks = comparison_report(comparison)
    if options.json:
        write_atomically(options.json, comparison.model_dump_json(indent=2) + "\n")
    if options.markdown:
        write_atomically(options.markdown, markdown.render(blocks))
    workflow.set_outputs(
        headline=headline(comparison), passed=not comparison.fails(options.fail_on)
    )
    report(blocks)


def gate(comparison: Comparison, options: VerdictOptions) -> None:
    if comparison.fails(options.fail_on):
        raise CheckFailed(headline(comparison))

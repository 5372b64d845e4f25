"""What `compare` and `ci` share: finding the baseline, delivering the verdict, and the gate."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ghbench.commands.declaration import option
from ghbench.commands.notifying import NotifyingOptions
from ghbench.commands.reporting import report
from ghbench.compare.baseline import Baseline
from ghbench.compare.comparison import Comparison, compare
from ghbench.errors import CheckFailed, MachineError
from ghbench.files import write_atomically
from ghbench.git.checkout import Checkout
from ghbench.github import workflow
from ghbench.history.history import History
from ghbench.model.run import DEFAULT_MARGIN, Gate, Run
from ghbench.model.units import parse_share
from ghbench.model.verdict import FailOn
from ghbench.report import markdown
from ghbench.report.blocks import Block
from ghbench.report.comparison import comparison_report, headline


@dataclass(frozen=True, kw_only=True)
class VerdictOptions(NotifyingOptions):
    fail_on: FailOn = option("What fails the job. Each level includes those before it.", "error")
    max_change: float | None = option(
        "A budget for every gated series: the largest change for the worse that is allowed.",
        metavar="PERCENT",
        parse=parse_share,
    )
    json: Path | None = option("Writes the comparison there as JSON.", metavar="FILE")
    markdown: Path | None = option("Writes the report there as Markdown.", metavar="FILE")

    def stored_baseline(
        self, history: History, run: Run, checkout: Checkout | None, testbed: str | None = None
    ) -> Baseline:
        lineage = self.lineage((run.pr and run.pr.base_sha) or run.commit_sha, checkout)
        if testbed:
            moved = [result.model_copy(update={"testbed": testbed}) for result in run.results]
            run = run.model_copy(update={"results": moved, "run_id": "on another testbed"})
        # On a laptop, the run before this one is the one to compare with, whatever its branch.
        branch = run.pr.base_branch if run.pr else run.branch
        is_trunks = self.is_local_default or branch in self.trunk_branches()
        baseline = history.baseline(
            run, lineage, trunk_only=not self.is_local_default, branch=None if is_trunks else branch
        )
        baseline.testbed = testbed
        return baseline

    def judge(self, run: Run, baseline: Baseline, margin: float = DEFAULT_MARGIN) -> Comparison:
        """Notes the outcome in `run`, and delivers it: the comment last, since it may fail."""
        comparison = compare(run, baseline, self.max_change, margin)
        if comparison.regressions or comparison.suspects or comparison.undecided:
            comparison.accepted_by = self.accepting_label()
        for shard in run.shards:
            own = {result.key for result in run.results if result.shard == shard.name}
            shard.gate = Gate(
                fail_on=self.fail_on,
                passed=not comparison.fails(self.fail_on),
                headline=headline(comparison),
                max_change=self.max_change,
                accepted_by=comparison.accepted_by,
                earlier_steps=[step for step in comparison.earlier_steps if step.key in own],
            )
        blocks = comparison_report(comparison, run)
        self._write(comparison, blocks)
        report(blocks)
        try:
            self.notify(comparison, run, blocks)
        except MachineError as error:
            workflow.warn(f"{error} The verdict is in the job summary.")
        return comparison

    def _write(self, comparison: Comparison, blocks: Sequence[Block]) -> None:
        if self.json:
            write_atomically(self.json, comparison.model_dump_json(indent=2) + "\n")
        if self.markdown:
            write_atomically(self.markdown, markdown.render(blocks))
        workflow.set_outputs(
            headline=headline(comparison),
            passed=not comparison.fails(self.fail_on),
            regressions=len(comparison.regressions),
            suspects=len(comparison.suspects),
        )

    def gate(self, comparison: Comparison) -> None:
        if comparison.fails(self.fail_on):
            raise CheckFailed(headline(comparison))

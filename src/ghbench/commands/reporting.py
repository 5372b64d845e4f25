"""Shows a report to whoever is there: the terminal, and on GitHub the job summary."""

from collections.abc import Sequence

from ghbench.errors import CheckFailed, abridge
from ghbench.github import context, workflow
from ghbench.model.run import Run
from ghbench.report import markdown, terminal
from ghbench.report.blocks import Block

WHERE_THE_REST_IS = "The run file, in this workflow run's artifacts, has them all."


def report(blocks: Sequence[Block]) -> None:
    if context.current():
        workflow.add_summary(markdown.render(blocks, workflow.SUMMARY_BYTES, WHERE_THE_REST_IS))
    terminal.show(blocks)


def fail_on_failed_cases(run: Run) -> None:
    if failed := run.failed_cases:
        reasons = (f"{case.name} ({case.message or case.status})" for case in failed)
        raise CheckFailed(f"not every case was measured: {abridge(reasons, 3)}")

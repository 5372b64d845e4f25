"""Store runs in a history: a directory, or a git branch."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.headers import with_workflow_header
from ghbench.commands.reading import DEFAULT_RUN_FILE, ReadingOptions, expanded
from ghbench.commands.reporting import report
from ghbench.commands.store import LOCAL_HISTORY, TrunkOptions
from ghbench.errors import MachineError, counted
from ghbench.files import write_atomically
from ghbench.github import workflow
from ghbench.history.history import History
from ghbench.model.run import Run, RunHeader
from ghbench.report.blocks import Paragraph


def _moment(text: str) -> datetime | None:
    try:
        return RunHeader.model_validate({"run_date": text}).run_date
    except ValueError:
        raise ValueError(f"'{text}' is no date. Write it like 2026-02-01T03:00Z") from None


@dataclass(frozen=True, kw_only=True)
class Options(ReadingOptions, TrunkOptions):
    run_file: tuple[Path, ...] = option(
        "Run files, or results files in any supported format.",
        REQUIRED,
        metavar="RUN...",
        positional=True,
        action_default=str(DEFAULT_RUN_FILE),
    )
    commit_sha: str | None = option("The commit, for a file that names none.", metavar="SHA")
    branch: str | None = option("The branch, for a file that names none.", metavar="NAME")
    run_date: datetime | None = option(
        "When it was measured, for a file that does not say, as in 2026-02-01T03:00Z.",
        metavar="DATE",
        parse=_moment,
    )


def main(options: Options) -> None:
    runs = [options.load(path) for path in expanded(options.run_file)]
    for run in runs:
        # A tool names the commit that it happened to run in, and the user may know better.
        own = run.commit_sha if run.run_id else None
        run.commit_sha = own or options.commit_sha or run.commit_sha
        run.branch = run.branch or options.branch
        run.run_date = run.run_date or options.run_date
    with options.open() as history:
        outcome = record(history, [with_workflow_header(run) for run in runs], options)
    report([Paragraph(outcome)])


def record(history: History, runs: Sequence[Run], options: TrunkOptions) -> str:
    """Returns a sentence on what was stored, and where."""
    reasons = [options.why_not_trunk(run) for run in runs]
    try:
        added = history.record([(run, not why) for run, why in zip(runs, reasons, strict=True)])
    except MachineError as error:
        if not all(run.pr for run in runs):
            raise
        # A fork's token cannot write, and no baseline depends on a pull request's run.
        workflow.warn(f"this pull request's run was not recorded: {error}")
        return "The run was not recorded."
    workflow.set_outputs(recorded=added)
    if options.is_local_default:
        write_atomically(LOCAL_HISTORY.with_name(".gitignore"), "*\n")
    if not added and any(run.shards for run in runs):
        return f"Nothing new to record: {options.store_name} has it already."
    outcome = f"Recorded {counted(added, 'shard')} in {options.store_name}."
    apart = [reason for reason in reasons if reason]
    if not apart or options.is_local_default:
        return outcome
    which = "It is" if len(runs) == 1 else f"{len(apart)} of the {len(runs)} runs are"
    return f"{outcome} {which} kept out of the baseline: {apart[0]}."

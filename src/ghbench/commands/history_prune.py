"""Delete the runs of pull requests that have long had no new one. Trunk is never pruned."""

from dataclasses import dataclass
from datetime import timedelta

from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.headers import now
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.errors import counted
from ghbench.history import tending
from ghbench.model.units import parse_duration
from ghbench.report.blocks import Paragraph


def _age(text: str) -> float:
    if text.strip().isdecimal():
        raise ValueError(f"'{text}' would be seconds. Name the unit, as in {text.strip()}d")
    return parse_duration(text)


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    older_than: float = option(
        "The age of a pull request's newest run, as in 90d.",
        REQUIRED,
        metavar="DURATION",
        parse=_age,
    )
    dry_run: bool = option("Counts what would go, and deletes nothing.", False)


def main(options: Options) -> None:
    since = now() - timedelta(seconds=min(options.older_than, now().timestamp()))
    with options.open_existing() as history:
        idle = tending.idle_pull_requests(history, since)
        if not options.dry_run:
            tending.prune(history, since)
    runs, done = sum(map(len, idle.values())), "Would delete" if options.dry_run else "Deleted"
    report([Paragraph(f"{done} {counted(runs, 'run')} of {counted(len(idle), 'pull request')}.")])

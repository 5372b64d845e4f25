"""Continue series under a new name or a new param. The stored runs stay as they are."""

from dataclasses import dataclass

from ghbench.commands.declaration import REQUIRED, assignment, option
from ghbench.commands.headers import now
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.errors import BadInput, counted
from ghbench.history import tending
from ghbench.history.notes import Rename
from ghbench.model.result import Series
from ghbench.report.blocks import Folded, Paragraph, Table


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    old: str = option("The benchmark's name, or a glob.", REQUIRED, metavar="OLD", positional=True)
    new: str | None = option("Its new name.", metavar="[NEW]", positional=True)
    where: tuple[tuple[str, str], ...] = option(
        "Only the series with this param, metric, testbed or suite.",
        (),
        metavar="NAME=VALUE",
        parse=assignment,
    )
    to: tuple[tuple[str, str], ...] = option(
        "Their new param, metric, testbed or suite. `NAME=` takes a param away.",
        (),
        metavar="NAME=VALUE",
        parse=assignment,
    )
    dry_run: bool = option("Shows what would be renamed, and changes nothing.", False)
    undo: bool = option("Takes back the rename that had these arguments.", False)


def main(options: Options) -> None:
    changes = dict(options.to) | ({"benchmark": options.new} if options.new else {})
    if not changes:
        raise BadInput("give the new name, or --to NAME=VALUE")
    if empty := [name for name in ("benchmark", "metric", "testbed") if changes.get(name) == ""]:
        raise BadInput(f"every series has a {empty[0]}. Give the new one after `{empty[0]}=`")
    note = Rename(
        date=now(), where={"benchmark": options.old, **dict(options.where)}, changes=changes
    )
    with options.open_existing() as history:
        if options.undo:
            if not options.dry_run:
                tending.remove_note(history, note)
            report([Paragraph(f"{'Would take' if options.dry_run else 'Took'} back: {note}")])
            return
        pairs = tending.renamed_by(history, note)
        if not options.dry_run:
            tending.add_note(history, note)
    table = Table(["from", "to"], [[_in_full(old), _in_full(new)] for old, new in pairs])
    done = "Would rename" if options.dry_run else "Renamed"
    report([Folded(f"{done} {counted(len(pairs), 'series')}", [table])])


def _in_full(series: Series) -> str:
    return " · ".join(filter(None, [series.suite, series.label, series.testbed]))

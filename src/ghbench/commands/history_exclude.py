"""Keep a bad run out of baselines, trends and events. The run itself stays."""

from dataclasses import dataclass

from ghbench.commands.declaration import REQUIRED, option
from ghbench.commands.headers import now
from ghbench.commands.reporting import report
from ghbench.commands.store import StoreOptions
from ghbench.errors import BadInput
from ghbench.history import tending
from ghbench.history.notes import Exclusion
from ghbench.report.blocks import Paragraph


@dataclass(frozen=True, kw_only=True)
class Options(StoreOptions):
    run: str = option("The run's id, or its commit.", REQUIRED, metavar="RUN", positional=True)
    reason: str = option("Why, for whoever reads the history later.", "", metavar="TEXT")
    undo: bool = option("Takes the run in again.", False)


def main(options: Options) -> None:
    if not (options.reason.strip() or options.undo):
        raise BadInput("say why the run is excluded, as in --reason 'the fan had failed'")
    with options.open_existing() as history:
        run_id = tending.one_run_id(history, options.run)
        note = Exclusion(date=now(), run_id=run_id, reason=options.reason)
        (tending.remove_note if options.undo else tending.add_note)(history, note)
    report([Paragraph(f"Run {run_id} {'counts again' if options.undo else 'is excluded'}.")])

"""`ghbench show`."""

from ghbench.app.show import show
from ghbench.cli.declaration import REQUIRED, Command, Option
from ghbench.cli.groups import (
    DESCRIBING,
)

COMMAND = Command(
    "Print any results file as a table, as CSV or as a run file.",
    show,
    dict(
        **DESCRIBING,
        files=Option(
            "Results files in any supported format.", REQUIRED, metavar="FILE...", positional=True
        ),
        output_format=Option("json is a run file.", "table"),
    ),
)

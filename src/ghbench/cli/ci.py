"""`ghbench ci`."""

from ghbench.app.ci import ci
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import (
    EXPECTING,
    GATE,
    MEASURING,
    PAIRING,
    STORE,
    TRUNK,
)

COMMAND = Command(
    "Measure, judge, record and report, in one step. On a pull request, the run is paired.",
    ci,
    dict(
        **MEASURING,
        **PAIRING,
        **STORE,
        **TRUNK,
        **GATE,
        **EXPECTING,
        pair=Option(
            "What a paired run pairs. suspects measures once, and pairs what history suspects.",
            "all",
        ),
        record=Option("Stores the run in the history, which takes `contents: write`.", True),
    ),
)

"""`ghbench calibrate`."""

from ghbench.app.calibrate import USUAL, calibrate
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import MEASURING, PAIRING, STORE
from ghbench.cli.values import at_least

COMMAND = Command(
    "Measure the same code many times, and say what its noise will cost and how to cure it.",
    calibrate,
    dict(
        **MEASURING,
        **STORE,
        launches=Option(
            f"Launches for each case. By default up to {USUAL.launches}, in about five minutes.",
            metavar="N",
            parse=at_least(3),
        ),
        margin=PAIRING["margin"],
        json=Option("Writes what was found there as JSON.", metavar="FILE"),
    ),
)

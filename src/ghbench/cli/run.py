"""`ghbench run`."""

from ghbench.app.measure import run
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import (
    MEASURING,
    PAIRING,
    STORE,
)

COMMAND = Command(
    "Measure a suite, or one command, and write this job's shard and logs.",
    run,
    dict(
        **MEASURING,
        **PAIRING,
        **STORE,
        list=Option(
            "Prints the plan, with its price if it is paired, and measures nothing.", False
        ),
        list_format=Option(
            "How the plan is printed. matrix is JSON for a workflow's `strategy.matrix`.", "table"
        ),
    ),
)

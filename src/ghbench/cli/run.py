"""`ghbench run`."""

from dataclasses import replace

from ghbench.app.measure import run
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import (
    EXPECTING,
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
        expect_faster=replace(
            EXPECTING["expect_faster"],
            help="A paired run goes on until it can tell whether a series is better by this much. "
            "Give `compare` the same, to fail if none is.",
        ),
        list=Option(
            "Prints the plan, with its price if it is paired, and measures nothing.", False
        ),
        list_format=Option(
            "How the plan is printed. matrix is JSON for a workflow's `strategy.matrix`.", "table"
        ),
    ),
)

"""`ghbench rank`."""

from dataclasses import replace

from ghbench.app.rank import rank
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import OUTSIDE_A_SHARD, PAIRING, TOKEN
from ghbench.cli.values import assignment

COMMAND = Command(
    "Race the values of variables or matrix keys on the same GPUs, and say which is best.",
    rank,
    dict(
        over=Option(
            "Values of one of the suite's `vars`, or of a matrix key. Several make a product.",
            (),
            metavar="NAME=A,B,C",
            parse=assignment,
        ),
        metric=Option(
            "The metric to rank by, or a glob. By default, the first that is gated.", metavar="NAME"
        ),
        margin=replace(PAIRING["margin"], help="Candidates within this of the best are tied."),
        **OUTSIDE_A_SHARD
        | dict(
            repeat=replace(OUTSIDE_A_SHARD["repeat"], help="It has no effect on a race."),
            max_time=replace(OUTSIDE_A_SHARD["max_time"], help="Ends the race after this long."),
            output=replace(
                OUTSIDE_A_SHARD["output"], help="The folder for the plot, runs and logs."
            ),
        ),
        **TOKEN,
        json=Option("Writes the rankings there as JSON.", metavar="FILE"),
    ),
)

"""`ghbench bisect`."""

from dataclasses import replace

from ghbench.app.bisect import bisect
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import MEASURING, OUTSIDE_A_SHARD, PAIRING, STORE
from ghbench.cli.values import assignment, at_least

COMMAND = Command(
    "Find the commit that moved a series or changed an output, and prove it against its parent.",
    bisect,
    dict(
        good=Option("A commit from before the change.", metavar="GOOD", positional=True),
        bad=Option("A later commit that has the change.", metavar="BAD", positional=True),
        **OUTSIDE_A_SHARD
        | dict(
            max_time=replace(
                MEASURING["max_time"],
                help="Stops after this long. The next call goes on from there.",
            ),
            output=replace(MEASURING["output"], help="The folder for the plot, runs and logs."),
        ),
        **STORE,
        over=Option(
            "Searches these values of one of the suite's `vars`, from good to bad, and no commits.",
            metavar="NAME=A,B,C",
            parse=assignment,
        ),
        metric=Option(
            "A metric, a glob, a series' name and metric, or an output's name. By default, the "
            "first gated series or output that is proven to differ.",
            metavar="NAME",
        ),
        margin=PAIRING["margin"],
        issue=Option(
            "An issue or a pull request to answer on.", metavar="NUMBER", parse=at_least(1)
        ),
        json=Option("Writes what was found there as JSON.", metavar="FILE"),
    ),
)
